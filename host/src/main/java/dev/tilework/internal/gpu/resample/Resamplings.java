package dev.tilework.internal.gpu.resample;

import dev.tilework.internal.gpu.common.Chunks;
import dev.tilework.internal.gpu.common.GpuTiling;
import dev.tilework.internal.gpu.common.Kernel;
import dev.tilework.internal.gpu.convert.Strip;
import java.util.List;

/** As {@code Strips}, where the first strips each read a picture, and their chunks are its tiles. */
public record Resamplings(List<Strip> strips, List<PictureTiles> pictures, int wordBits, Chunks chunks)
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
                        .count() + " of them in bands, and " + (strips.size() - pictures.size()) + " strips, "
                + chunks;
    }
}
