/**
 * The arithmetic of resizing and of YUV, which both devices share so that they give the same bits. Start at
 * {@code Picture}, which describes an image in memory. {@code Taps} has the weights that a {@code TapFilter} gives each
 * output.
 *
 * <p>It may use {@code number}.
 */
package dev.tilework.internal.image;
