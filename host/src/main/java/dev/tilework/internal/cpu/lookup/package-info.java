/**
 * Regions whose elements are chosen by indices, validity bits or offsets. Start at {@code Gatherer}, which does
 * gathers, one-hot rows and nulls. {@code SpanWriter} pads items that lie between offsets, and {@code IndexReader}
 * checks all indices before any is used.
 *
 * <p>It builds on {@code jit}, {@code tile} and {@code loop}, and may not use {@code rows}, which plans it.
 */
package dev.tilework.internal.cpu.lookup;
