/**
 * Transposes whose sides are both long, done a tile at a time so that memory is read and written in long runs. Start at
 * {@code Transposer}. Transposes with a short side are written as rows, in {@code rows}.
 *
 * <p>Of the CPU packages it may use {@code jit}, {@code tile} and {@code loop}.
 */
package dev.tilework.internal.cpu.transpose;
