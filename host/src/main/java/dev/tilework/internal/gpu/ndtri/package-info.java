/** Ndtri of one contiguous run. It uses {@code common}. */
package dev.tilework.internal.gpu.ndtri;
