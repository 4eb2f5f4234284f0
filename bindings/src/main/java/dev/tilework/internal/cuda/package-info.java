/**
 * The CUDA backend, which the host module finds through {@code JCudaProvider}. Start at {@code CudaBackend}: it plans
 * with {@code internal.gpu}, launches through {@code launch}, and multiplies matrices with cuBLAS.
 *
 * <p>It sees moves and buffers, and may not use tensors, {@code internal.op} or {@code internal.runtime}.
 */
package dev.tilework.internal.cuda;
