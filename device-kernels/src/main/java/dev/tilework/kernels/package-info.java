/**
 * The compiled CUDA kernels, as PTX text. {@link dev.tilework.kernels.Ptx} reads them, and uses only the JDK. The
 * sources are in {@code src/main/cuda}, and {@code tools/ptx} compiles them.
 */
package dev.tilework.kernels;
