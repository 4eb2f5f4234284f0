/**
 * Plans CUDA launches. It needs no device: a plan is a pure function of a move and a {@code GpuPolicy}. Start at
 * {@code GpuPlanner}, which tries the families of kernels in order.
 *
 * <p>Each family has a subpackage here, and a folder of the same name in the CUDA sources. This package may use all of
 * them, {@code ascend}, {@code backend} and {@code move}, but nothing of the CPU's, the ops' or the driver's.
 */
package dev.tilework.internal.gpu;
