/**
 * The arithmetic of resizing and of YUV, which both devices share. Start at {@link dev.tilework.internal.image.Picture}.
 * It uses only the number types.
 */
package dev.tilework.internal.image;
