/**
 * Plans moves with indices or nulls, for lookup.cuh. Start at {@code LookupPlanner}.
 *
 * <p>It may use {@code common}, {@code convert}, {@code backend}, {@code move} and {@code number}.
 */
package dev.tilework.internal.gpu.lookup;
