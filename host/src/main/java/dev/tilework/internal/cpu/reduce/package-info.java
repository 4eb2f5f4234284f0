/** The CPU's loops for a {@code Reduce}. Start at {@code Reducer}, which deals out the lines. */
package dev.tilework.internal.cpu.reduce;
