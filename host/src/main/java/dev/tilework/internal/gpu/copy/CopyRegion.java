package dev.tilework.internal.gpu.copy;

import static java.lang.Math.ceilDiv;

import dev.tilework.internal.gpu.common.Geometry;
import dev.tilework.internal.gpu.common.Kernel;
import dev.tilework.internal.gpu.common.Kernel.CopyMode;
import dev.tilework.internal.move.Region;

/**
 * A region as the general copying kernels see it. Each run is cut into items, and a thread moves one item with one
 * access.
 *
 * @param elementBytes the size of an item
 */
public record CopyRegion(Region region, CopyMode mode, int elementBytes, int itemsPerRun, int items) {
    /** A run of more elements than this moves faster as shifted vectors. */
    private static final int MAX_DIRECT_ELEMENTS = 6;

    /** Each region gets its own mode, so one misaligned input does not slow the others. It must have under 2^31 items. */
    static CopyRegion of(Region region, int[] phases) {
        CopyMode mode = modeOf(region, phases);
        int elementBytes = mode == CopyMode.DIRECT ? region.alignment(phases, Kernel.VECTOR) : Kernel.VECTOR;
        long vectors = Geometry.vectorsTouched(
                region.run(), phases[region.target()] + region.targetOffset(), Geometry.bits(region.targetStrides()));
        // A shift has one more item, which only loads. It holds the source vector that the run's last store needs.
        long items =
                mode == CopyMode.DIRECT ? region.run() / elementBytes : mode == CopyMode.SHIFT ? vectors + 1 : vectors;
        return new CopyRegion(region, mode, elementBytes, (int) items, Math.toIntExact(items * region.runs()));
    }

    static CopyMode modeOf(Region region, int[] phases) {
        int elementBytes = region.alignment(phases, Kernel.VECTOR);
        return region.isFill()
                ? CopyMode.FILL
                : elementBytes == Kernel.VECTOR || region.run() / elementBytes <= MAX_DIRECT_ELEMENTS
                        ? CopyMode.DIRECT
                        : CopyMode.SHIFT;
    }

    int tiles() {
        return ceilDiv(items, Kernel.TILE_ITEMS);
    }
}
