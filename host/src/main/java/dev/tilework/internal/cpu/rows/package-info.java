/**
 * Plans and writes regions that interleave in their target, such as the inputs of a concat or a box and its padding.
 * Start at {@code RowPlanner}. It groups regions into rows and cuts a row into {@code ColumnBlock}s, each of which can
 * get a generated loop. {@code TiledRows} runs those tile by tile.
 *
 * <p>Of the CPU packages it may use {@code jit}, {@code tile}, {@code loop}, {@code transpose} and {@code lookup}.
 */
package dev.tilework.internal.cpu.rows;
