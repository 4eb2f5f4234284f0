/**
 * Resizing and YUV on the CPU. Start at {@code Resampler}. Only the gathering of pixels is scalar: all arithmetic is in
 * short loops over lines of one channel, which the JIT vectorises.
 *
 * <p>It builds on {@code jit}, {@code tile} and {@code loop}, and takes its filters' taps from {@code internal.image}.
 */
package dev.tilework.internal.cpu.resample;
