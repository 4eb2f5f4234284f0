package dev.tilework.internal.cpu.rows;

import static java.lang.Math.ceilDiv;

import dev.tilework.internal.cpu.jit.Copier;
import dev.tilework.internal.cpu.loop.LoopNest;

/**
 * Cuts a loop nest into tiles that stay in the cache. A slice is what one index of the split dim covers, and a tile is
 * some adjacent slices.
 *
 * @param split the dim that is cut
 * @param step the slices in a tile
 */
record Tiler(LoopNest nest, int split, long step) {
    /** A tile and its inputs fit the first-level cache. */
    static final int TILE_BYTES = 16 << 10;

    /** The processor reads and writes contiguous runs of this length at about full speed. */
    private static final int STREAM_BYTES = 2048;

    /** A source that is read out of order stays in the cache over this distance. */
    private static final int CACHED_BYTES = 64 << 10;

    /** A conversion that reads its runs from this many places in turn still finds them in the cache. */
    private static final int FEW_STREAMS = 128;

    /** Whether looping in the target's order would read each cache line of the source several times from memory. */
    static boolean scatters(LoopNest nest) {
        LoopNest runs = nest.ofRuns();
        int closer = runs.closerInSource();
        return closer >= 0
                && runs.piece() < STREAM_BYTES
                && runs.sizeUnder(closer - 1) > CACHED_BYTES
                && (runs.last() == nest.last() || runs.sizeUnder(closer) > FEW_STREAMS * runs.piece());
    }

    /** Tiles of about this size in the target. The dims keep their order, unless the nest {@link #scatters} and is {@code alone}. */
    static Tiler of(LoopNest nest, long tileBytes, boolean alone) {
        if (alone && scatters(nest)) {
            LoopNest runs = nest.ofRuns();
            int closer = runs.closerInSource();
            long copies = nest.dim(closer).extent();
            int split = closer + 1;
            while (split < runs.last()
                    && nest.sizeUnder(split) * copies > tileBytes
                    && nest.sizeUnder(split) > 4 * STREAM_BYTES) {
                split++;
            }
            long slice = nest.sizeUnder(split);
            return new Tiler(
                    nest.moved(closer, split),
                    split - 1,
                    even(Math.max(tileBytes / (slice * copies), ceilDiv(STREAM_BYTES, slice))));
        }
        int closer = nest.closerInSource();
        int split = 0;
        int deepest = closer >= 0 && nest.piece() < STREAM_BYTES ? Math.max(closer - 1, 0) : nest.last();
        while (split < deepest && nest.dim(split).target() > tileBytes) {
            split++;
        }
        return new Tiler(
                nest,
                split,
                even(Math.max(
                        tileBytes
                                / Math.clamp(
                                        nest.dim(split).target(), nest.sizeUnder(split), 4 * nest.sizeUnder(split)),
                        1)));
    }

    /** So that a tile of 4-bit elements has whole bytes. */
    private static long even(long slices) {
        return slices + (slices & 1);
    }

    /**
     * The dim for a {@link ColumnBlock} to loop over, other than {@code taken}: the innermost if that is long enough,
     * else the longest. It is -1 if none is left.
     */
    int loopDim(int taken) {
        int longest = -1;
        for (int dim = nest.last(); dim >= split; dim--) {
            if (dim != taken
                    && (longest < 0 || (extent(longest) < Copier.LONG_LOOP && extent(dim) > extent(longest)))) {
                longest = dim;
            }
        }
        return longest;
    }

    /** A dim's extent within one tile. */
    long extent(int dim) {
        return dim == split
                ? Math.min(step, nest.dim(dim).extent())
                : nest.dim(dim).extent();
    }
}
