/** Short runs, with or without steps: joins, pads, flips and transposes. Start at {@code SheetPlanner}. It uses {@code common} and {@code convert}. */
package dev.tilework.internal.gpu.sheet;
