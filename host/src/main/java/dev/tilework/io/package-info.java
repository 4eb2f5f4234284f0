/**
 * Reads and writes .npy, .npz and .safetensors, and reads image files. Tensors are read onto the CPU, and written from any device. A file appears
 * whole or not at all. Bad content throws {@link dev.tilework.io.TensorFileException}.
 */
package dev.tilework.io;
