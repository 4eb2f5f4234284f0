package dev.tilework.internal.gpu;

import static java.lang.Math.ceilDiv;

import dev.tilework.internal.move.Region;

/**
 * A region with the way that a CUDA kernel moves it. A <em>slot</em> is what one thread moves at a time.
 *
 * @param unit bytes in a slot for {@code UNITS}, and in an element for {@code TRANSPOSE}
 * @param slots slots in the region, or tiles for {@code TRANSPOSE}
 * @param tileAlongSource a transposed tile's elements along the dim that is contiguous in the source
 */
public record Piece(
        Region region,
        Mode mode,
        int unit,
        int slotsPerRun,
        int slots,
        int firstChunk,
        int tileAlongSource,
        int tileAlongTarget) {

    /** The order is the numbering in piece.cuh. */
    public enum Mode {
        /** Both sides are aligned to the unit, and each slot is one load and one store. */
        UNITS,
        /** Slots are the target's aligned vectors, made from two of the source's. */
        SHIFT,
        /** Slots are the target's aligned vectors. */
        FILL,
        /** A tile goes through shared memory. */
        TRANSPOSE
    }

    public int chunks() {
        return mode == Mode.TRANSPOSE ? slots : ceilDiv(slots, Geometry.CHUNK_SLOTS);
    }
}
