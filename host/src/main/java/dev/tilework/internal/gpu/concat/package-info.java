/** CANN's four tiled concat templates. Start at {@code Rectangles}. It uses {@code common} and {@code ascend}. */
package dev.tilework.internal.gpu.concat;
