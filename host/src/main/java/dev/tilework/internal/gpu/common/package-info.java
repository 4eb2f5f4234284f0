/**
 * What all families of kernels share. Start at {@code GpuPolicy}, which has a device's sizes and the planners'
 * thresholds. {@code GpuTiling} lists the kinds of launch, and {@code Kernel} is generated from the CUDA sources.
 *
 * <p>It may use {@code backend}. Only the {@code permits} clause of {@code GpuTiling} names the
 * families.
 */
package dev.tilework.internal.gpu.common;
