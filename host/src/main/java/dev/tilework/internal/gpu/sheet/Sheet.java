package dev.tilework.internal.gpu.sheet;

import dev.tilework.internal.gpu.common.Geometry;
import dev.tilework.internal.gpu.common.GpuPolicy;
import dev.tilework.internal.gpu.common.Kernel;
import dev.tilework.internal.move.Dim;
import java.util.List;

/**
 * Regions that lie side by side in the target, so that together they make rows. Rows that are contiguous there form a
 * row group. A thread keeps one position in the group, and loops over many groups. The kernel is in sheet.cuh.
 *
 * @param columns the parts of a row. Each has one inner dim, and then an outer one for each other axis
 * @param items the threads that share a row group or, with tiles, the tiles that do
 * @param lastGroupElements less than {@code groupElements} where the rows do not fill the last row group
 * @param iterations the most row groups that a thread takes, or that a tile has
 * @param loopShift log2 of the row groups that a thread advances by
 */
public record Sheet(
        Kernel.Path path,
        int elementBytes,
        List<Member> columns,
        long items,
        long groupElements,
        long lastGroupElements,
        int iterations,
        int loopShift,
        TileLayout tile) {
    /**
     * A transposed tile in shared memory. The shifts are log2 of the threads that read one source row, and that write
     * one row group.
     */
    public record TileLayout(int pitch, int bytes, int loadShift, int storeShift) {
        static final TileLayout NONE = new TileLayout(0, 0, 0, 0);
    }

    /** Any axis but the columns. Its extent and its stride in the target are those of all members. */
    public Dim along(Kernel.SheetAxis axis) {
        return columns.getFirst().outer().get(axis.ordinal() - 1);
    }

    /** How many threads share the loop's dim, one after another. */
    public long loopParts() {
        return Math.ceilDiv(along(Kernel.SheetAxis.LOOP).extent(), iterations << loopShift);
    }

    /** The threads that have work, or the tiles. */
    public long starts() {
        return (items << loopShift)
                * along(Kernel.SheetAxis.NEAR).extent()
                * loopParts()
                * along(Kernel.SheetAxis.FAR).extent();
    }

    public long warps() {
        return path == Kernel.Path.TILES
                ? starts() * (Kernel.FEW_THREADS / Kernel.WARP)
                : Math.ceilDiv(starts(), Kernel.WARP);
    }

    /**
     * Whether a warp's lanes need many different records. The constant cache serves one at a time, so they then read
     * through the L1 cache.
     */
    public boolean isScattered() {
        return Math.min(
                        columns.size(),
                        groupElements / items * Kernel.WARP * columns.size() / Member.elementsIn(columns))
                > 2 * GpuPolicy.MAX_CACHE_LINES_READ;
    }

    /** The kernel divides by multiplying, which is exact below 2^31. */
    boolean isCountable() {
        return Math.max(
                        starts(),
                        Math.max(groupElements, along(Kernel.SheetAxis.LOOP).extent()))
                <= Geometry.MAX_ITEMS;
    }
}
