/**
 * Element types and the arithmetic of single values: float formats, casts, pad values and ndtri. The CPU's loops and
 * the kernels must give the bits that this code gives. Start at {@code ElementType}.
 *
 * <p>It needs no other package of the library.
 */
package dev.tilework.internal.number;
