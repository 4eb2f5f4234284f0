/**
 * The CPU's loops for a {@code Reduce}, which give the same bits as the CUDA kernels. Start at {@code Reducer}, which
 * shares the lines among tasks. {@code Means}, {@code Norms} and {@code Maxima} have the arithmetic, and
 * {@code LineAccess} reads and writes for them.
 *
 * <p>It builds on {@code jit}, {@code tile} and {@code loop}.
 */
package dev.tilework.internal.cpu.reduce;
