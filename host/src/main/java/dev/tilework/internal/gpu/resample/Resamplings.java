package dev.tilework.internal.gpu.resample;

import dev.tilework.internal.gpu.common.GpuTiling;
import dev.tilework.internal.gpu.common.Kernel;
import dev.tilework.internal.gpu.common.TileRanges;
import dev.tilework.internal.gpu.convert.ConvertRegion;
import java.util.List;

/** As {@code ConvertTiling}, but each of the first regions reads a picture, and is cut as its {@link PictureTiles} says. */
public record Resamplings(List<ConvertRegion> conversions, List<PictureTiles> pictures, int wordBits, TileRanges ranges)
        implements GpuTiling {
    @Override
    public String routine() {
        return "resample_" + wordBits;
    }

    @Override
    public String toString() {
        return pictures.size() + " pictures, "
                + pictures.stream()
                        .filter(picture -> picture.method() == Kernel.Method.IN_BANDS)
                        .count() + " of them in bands, and " + (conversions.size() - pictures.size())
                + " other regions, "
                + ranges;
    }
}
