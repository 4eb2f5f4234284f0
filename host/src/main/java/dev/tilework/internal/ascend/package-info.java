/**
 * The tiling rules of Huawei's CANN operators. No Ascend device runs these plans: the command line prints them, and a
 * GPU can run them. Start at {@code AscendPlanner}. {@code ConcatRules} has CANN's numbers.
 *
 * <p>It may use {@code backend} and {@code move}, and knows nothing of CUDA.
 */
package dev.tilework.internal.ascend;
