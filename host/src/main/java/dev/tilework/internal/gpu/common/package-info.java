/** What all families of kernels share: the policy, the sealed set of tilings, and the sizes and codes in {@code Kernel}. Start at {@code GpuPolicy}. Only that set names the families. */
package dev.tilework.internal.gpu.common;
