/**
 * Turns a region's steps into instructions for the kernels, and plans the general converting kernels. Start at
 * {@code Lowering} for the instructions, and at {@code ConvertPlanner} for the launches.
 *
 * <p>It may use {@code common}, {@code backend}, {@code move}, {@code image} and {@code number}. Every family that runs
 * steps uses its {@code Programs}.
 */
package dev.tilework.internal.gpu.convert;
