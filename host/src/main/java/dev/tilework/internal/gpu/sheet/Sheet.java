package dev.tilework.internal.gpu.sheet;

import dev.tilework.internal.gpu.common.Geometry;
import dev.tilework.internal.gpu.common.GpuPolicy;
import dev.tilework.internal.gpu.common.Kernel;
import dev.tilework.internal.move.Dim;
import java.util.List;

/**
 * Regions that lie side by side, as sheet.cuh walks them.
 *
 * @param columns the parts of a row. Each has one inner loop, and then an outer one for each other axis
 * @param slots the threads that share a line or, with tiles, the tiles that do
 * @param lastLineUnits less than {@code lineUnits} where the rows do not fill the last line
 * @param steps the most lines that a thread takes, or that a tile has
 * @param stepShift a thread takes one line in 2 to the power of this
 */
public record Sheet(
        Kernel.Path path,
        int unit,
        List<Member> columns,
        long slots,
        long lineUnits,
        long lastLineUnits,
        int steps,
        int stepShift,
        TileLayout tile) {
    /** In shared memory, and the logarithms of the threads that read one row of it and that write one line. */
    public record TileLayout(int pitch, int bytes, int loadShift, int storeShift) {
        static final TileLayout NONE = new TileLayout(0, 0, 0, 0);
    }

    /** Any axis but the columns. Its extent and its stride in the target are those of all members. */
    public Dim along(Kernel.Axis axis) {
        return columns.getFirst().outer().get(axis.ordinal() - 1);
    }

    /** The parts that the walk is cut into. */
    public long stretches() {
        return Math.ceilDiv(along(Kernel.Axis.WALK).extent(), steps << stepShift);
    }

    /** The threads that have work, or the tiles. */
    public long starts() {
        return (slots << stepShift)
                * along(Kernel.Axis.NEAR).extent()
                * stretches()
                * along(Kernel.Axis.FAR).extent();
    }

    public long warps() {
        return path == Kernel.Path.TILES
                ? starts() * (Kernel.FEW_THREADS / Kernel.WARP)
                : Math.ceilDiv(starts(), Kernel.WARP);
    }

    /** Whether a warp's lanes have so many sources that the constant cache, which serves one at a time, is the slower way to their records. */
    public boolean isScattered() {

        return Math.min(columns.size(), lineUnits / slots * Kernel.WARP * columns.size() / Member.unitsIn(columns))
                > 2 * GpuPolicy.MAX_LINES_READ;
    }

    /** The kernel divides by multiplying, which is exact below 2^31. */
    boolean isCountable() {
        return Math.max(starts(), Math.max(lineUnits, along(Kernel.Axis.WALK).extent())) <= Geometry.MAX_SLOTS;
    }
}
