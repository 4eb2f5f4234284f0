package dev.tilework.internal.gpu.convert;

import dev.tilework.internal.gpu.common.Chunks;
import dev.tilework.internal.gpu.common.GpuTiling;
import java.util.List;

/** Regions of which some have steps, cut into chunks that blocks take in order. */
public record Strips(List<Strip> strips, int wordBits, Chunks chunks) implements GpuTiling {

    @Override
    public String routine() {
        return "convert_" + wordBits;
    }

    @Override
    public String toString() {
        return strips.size() + " strips, " + chunks;
    }
}
