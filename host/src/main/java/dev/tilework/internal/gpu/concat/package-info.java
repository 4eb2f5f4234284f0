/**
 * Plans CANN's four concat templates that stage a tile in shared memory: aligned, unaligned-equal, gather and scatter.
 * Start at {@code ConcatPlanner}, which says when they pay. {@code Rectangles} lays the tile out.
 *
 * <p>It may use {@code common}, {@code ascend}, {@code backend} and {@code move}.
 */
package dev.tilework.internal.gpu.concat;
