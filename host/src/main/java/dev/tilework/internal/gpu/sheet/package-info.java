/**
 * Plans moves of short runs, with or without steps: joins, pads, flips and transposes. A {@code Sheet} is a set of
 * regions that lie side by side in the output. Start at {@code SheetPlanner}. It groups regions with
 * {@code Neighbours}, and gives each group to {@code DirectSheets} or {@code Transposes}.
 *
 * <p>It may use {@code common}, {@code convert}, {@code backend} and {@code move}.
 */
package dev.tilework.internal.gpu.sheet;
