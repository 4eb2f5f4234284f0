package dev.tilework.internal.gpu;

import dev.tilework.internal.move.Source;

/**
 * How the resample kernels cut one region: into tiles that are a warp wide.
 *
 * @param channels what a thread sums of each pixel: a float, the three colours of YUV, or each byte from its lowest channel to its highest
 * @param stagedColumns the source columns that a warp holds in shared memory at a time, in bands
 */
public record PictureTiles(Source.Resampled source, Method method, int channels, int tileRows, int stagedColumns) {
    /** The order is the numbering in picture.cuh. */
    public enum Method {
        /** Each output is one source pixel. */
        PICKED,
        /** Each output lies between two source pixels on each axis, and loads them itself. */
        BLENDED,
        /** Source rows pass through shared memory. */
        IN_BANDS
    }

    /** A strip's {@code fromBits} for such a region. */
    public static final int FROM_PICTURE = 1;

    /** Room in shared memory for a record of the highest rank. */
    public static final int RECORD_BYTES = 2048;

    static final int WARPS = Geometry.THREADS / Geometry.WARP;

    /** The rows that a thread has sums for. */
    static final int PIXELS = 4;

    /** With this many, a block stays within the 48 KiB that any GPU gives it. */
    static final int MAX_STAGED_COLUMNS = 208;

    public int tilesDown() {
        return Math.ceilDiv(source.down().count(), tileRows);
    }

    int sharedBytes() {
        int band = Integer.BYTES * Geometry.THREADS * PIXELS * channels;
        return RECORD_BYTES
                + (method != Method.IN_BANDS
                        ? 0
                        : band + WARPS * Geometry.VECTOR * (stagedColumns + stagedColumns / 8));
    }
}
