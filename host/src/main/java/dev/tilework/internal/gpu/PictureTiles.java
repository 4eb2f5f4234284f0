package dev.tilework.internal.gpu;

import dev.tilework.internal.move.Source;

/**
 * How the resample kernels cut one region: into tiles that are a warp wide.
 *
 * @param bandSlots the source rows that each warp stages at a time, or 0 if each output loads its own taps
 * @param pitch the words in a staged row
 */
public record PictureTiles(Source.Resampled source, int tileRows, int bandSlots, int pitch, int sharedBytes) {
    /** A strip's {@code fromBits} for such a region. */
    public static final int FROM_PICTURE = 1;

    /** Room in shared memory for a record of the highest rank. */
    public static final int RECORD_BYTES = 2048;

    static final int WARPS = Geometry.THREADS / Geometry.WARP;

    /** The rows that a thread has sums for. */
    static final int PIXELS = 4;

    public int tilesDown() {
        return Math.ceilDiv(source.down().count(), tileRows);
    }
}
