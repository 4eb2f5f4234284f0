package dev.tilework.internal.gpu.resample;

import dev.tilework.internal.gpu.common.Kernel;
import dev.tilework.internal.gpu.common.Kernel.Method;
import dev.tilework.internal.move.Source;

/**
 * How the resample kernels cut one region: into tiles that are a warp wide.
 *
 * @param channels what a thread sums of each pixel: a float, the three colours of YUV, or each byte from its lowest channel to its highest
 * @param stagedColumns the source columns that a warp holds in shared memory at a time, in bands
 */
public record PictureTiles(Source.Resampled source, Method method, int channels, int tileRows, int stagedColumns) {

    /** With this many, a block stays within the 48 KiB that any GPU gives it. */
    static final int MAX_STAGED_COLUMNS = 208;

    public int tilesDown() {
        return Math.ceilDiv(source.down().count(), tileRows);
    }

    int sharedBytes() {
        int band = Integer.BYTES * Kernel.THREADS * Kernel.PIXELS * channels;
        return Kernel.RECORD_BYTES
                + (method != Method.IN_BANDS
                        ? 0
                        : band + Kernel.WARPS * Kernel.VECTOR * (stagedColumns + stagedColumns / 8));
    }
}
