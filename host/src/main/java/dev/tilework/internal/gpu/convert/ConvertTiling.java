package dev.tilework.internal.gpu.convert;

import dev.tilework.internal.gpu.common.GpuTiling;
import dev.tilework.internal.gpu.common.TileRanges;
import java.util.List;

/** Regions of which some have steps, cut into tiles that blocks take in order. */
public record ConvertTiling(List<ConvertRegion> conversions, int wordBits, TileRanges ranges) implements GpuTiling {

    @Override
    public String routine() {
        return "convert_" + wordBits;
    }

    @Override
    public String toString() {
        return conversions.size() + " regions, " + ranges;
    }
}
