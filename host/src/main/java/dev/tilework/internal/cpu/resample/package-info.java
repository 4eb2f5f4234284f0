/**
 * Resizing and YUV on the CPU. Start at {@link dev.tilework.internal.cpu.resample.Resampler}. Only the gathering of pixels is
 * scalar: all arithmetic is in short loops over lines of one channel, which the JIT vectorises.
 */
package dev.tilework.internal.cpu.resample;
