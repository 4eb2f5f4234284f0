/** Resizing and YUV. Start at {@code ResamplePlanner}. It uses {@code common} and {@code convert}. */
package dev.tilework.internal.gpu.resample;
