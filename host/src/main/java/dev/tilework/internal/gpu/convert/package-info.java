/** Turns steps into programs, and plans the kernels that convert one run, or regions of any kind. Start at {@code Lowering}. It uses {@code common}. */
package dev.tilework.internal.gpu.convert;
