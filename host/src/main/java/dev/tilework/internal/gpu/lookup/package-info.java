/** Plans the launch of lookup.cuh, for moves with indices or nulls. Start at {@code LookupPlanner}. */
package dev.tilework.internal.gpu.lookup;
