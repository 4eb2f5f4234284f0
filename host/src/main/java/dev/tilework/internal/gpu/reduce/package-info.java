/**
 * Plans sums and searches along an axis, for reduce.cuh. Start at {@code LineParts}.
 *
 * <p>It may use {@code common}, {@code convert}, {@code backend}, {@code move} and {@code number}.
 */
package dev.tilework.internal.gpu.reduce;
