/**
 * Converts elements in small Java arrays, by short loops that the JIT vectorises. Start at {@code Passes}, which turns
 * a chain of steps into passes over a {@code Tile}.
 *
 * <p>Of the CPU packages it may use only {@code jit}.
 */
package dev.tilework.internal.cpu.tile;
