package dev.tilework.internal.backend;

/** The service through which the host module finds CUDA. Both methods throw with a one-line reason where it is unusable. */
public interface CudaProvider {
    int deviceCount();

    Backend open(int ordinal);
}
