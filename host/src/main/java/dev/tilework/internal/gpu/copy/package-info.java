/**
 * Plans copies and fills that use no shared memory: the pure-copy and SIMT templates. Start at {@code CopyPlanner},
 * which takes any such move. {@code RunsPlanner} takes many inputs that are one run each.
 *
 * <p>It may use {@code common}, {@code backend} and {@code move}.
 */
package dev.tilework.internal.gpu.copy;
