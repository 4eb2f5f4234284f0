package dev.tilework.internal.gpu;

import dev.tilework.internal.backend.Backend;
import dev.tilework.internal.gpu.common.GpuPolicy;

/** A backend that runs {@link GpuPlanner}'s plans. */
public interface GpuBackend extends Backend {
    @Override
    default boolean isCuda() {
        return true;
    }

    @Override
    GpuPolicy policy();

    /** For the benchmark's sweep of thresholds, and for reaching every kernel at small sizes. */
    void setPolicy(GpuPolicy policy);

    /** The {@code CUstream} of the kernels, for the benchmark's events. Unlike sharing it, this leaves transfers on their own streams. */
    Object kernelStream();
}
