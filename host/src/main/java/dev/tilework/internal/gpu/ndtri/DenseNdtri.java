package dev.tilework.internal.gpu.ndtri;

import dev.tilework.internal.gpu.common.GpuTiling;
import dev.tilework.internal.move.Region;

/** Ndtri of one contiguous run; blocks take tiles in turn. */
public record DenseNdtri(Region region, boolean aligned) implements GpuTiling {

    @Override
    public String routine() {
        return (aligned ? "ndtri_aligned_" : "ndtri_unaligned_") + region.targetBits();
    }

    @Override
    public String toString() {
        return aligned ? "16-byte vectors throughout" : "16-byte vectors between a head and a tail";
    }
}
