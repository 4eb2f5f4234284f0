/**
 * Tensors and the ops on them. Start with {@link dev.tilework.Tensor} and {@link dev.tilework.Ops}.
 *
 * <p>Throughout, a bad argument, null included, throws {@link IllegalArgumentException} before anything is written, and
 * use after close throws {@link IllegalStateException}.
 */
package dev.tilework;
