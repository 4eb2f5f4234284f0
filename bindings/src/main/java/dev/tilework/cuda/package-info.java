/**
 * Shares a GPU's memory and streams with your own CUDA code. Start at {@link dev.tilework.cuda.CudaInterop}. Running
 * ops on a GPU needs nothing from this package.
 */
package dev.tilework.cuda;
