package dev.tilework.internal.gpu.copy;

import static java.lang.Math.ceilDiv;

import dev.tilework.internal.gpu.common.Geometry;
import dev.tilework.internal.gpu.common.Kernel;
import dev.tilework.internal.gpu.common.Kernel.Mode;
import dev.tilework.internal.move.Region;

/**
 * A region with the way that a CUDA kernel moves it. A <em>slot</em> is what one thread moves at a time.
 *
 * @param unit bytes in a slot
 */
public record Piece(Region region, Mode mode, int unit, int slotsPerRun, int slots) {
    /** A run of more units than this moves faster as shifted vectors. */
    private static final int MAX_UNITS_PER_RUN = 6;

    /** Each region gets its own mode, so one odd input does not slow the others. It must have under 2^31 slots. */
    static Piece of(Region region, int[] phases) {
        Mode mode = modeOf(region, phases);
        int unit = mode == Mode.UNITS ? region.alignment(phases, Kernel.VECTOR) : Kernel.VECTOR;
        long vectors = Geometry.vectorsTouched(
                region.run(), phases[region.target()] + region.targetOffset(), Geometry.bits(region.targetStrides()));
        // A shift has one more slot, which only loads. It holds the source vector that the run's last store needs.
        long slots = mode == Mode.UNITS ? region.run() / unit : mode == Mode.SHIFT ? vectors + 1 : vectors;
        return new Piece(region, mode, unit, (int) slots, Math.toIntExact(slots * region.runs()));
    }

    static Mode modeOf(Region region, int[] phases) {
        int unit = region.alignment(phases, Kernel.VECTOR);
        return region.isFill()
                ? Mode.FILL
                : unit == Kernel.VECTOR || region.run() / unit <= MAX_UNITS_PER_RUN ? Mode.UNITS : Mode.SHIFT;
    }

    int chunks() {
        return ceilDiv(slots, Kernel.CHUNK_SLOTS);
    }
}
