/**
 * Plans moves that resize an image or read YUV. Start at {@code ResamplePlanner}.
 *
 * <p>It may use {@code common}, {@code convert}, {@code backend}, {@code move}, {@code image} and {@code layout}.
 */
package dev.tilework.internal.gpu.resample;
