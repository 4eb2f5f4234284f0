/**
 * Reads and writes .npy, .npz and .safetensors files, and reads image files. Start at {@link dev.tilework.io.Npy},
 * {@link dev.tilework.io.Npz}, {@link dev.tilework.io.Safetensors} or {@link dev.tilework.io.Images}.
 *
 * <p>Tensors are read onto the CPU, and written from any device. A file appears whole or not at all. Bad content throws
 * {@link dev.tilework.io.TensorFileException}.
 */
package dev.tilework.io;
