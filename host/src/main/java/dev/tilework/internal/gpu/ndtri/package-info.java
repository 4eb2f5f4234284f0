/**
 * Plans ndtri of one contiguous run, with no other step. Any other ndtri runs as a step of a converting kernel. Start
 * at {@code NdtriPlanner}.
 *
 * <p>It may use {@code common}, {@code backend} and {@code move}.
 */
package dev.tilework.internal.gpu.ndtri;
