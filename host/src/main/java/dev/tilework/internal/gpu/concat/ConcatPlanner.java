package dev.tilework.internal.gpu.concat;

import dev.tilework.internal.ascend.Grid;
import dev.tilework.internal.backend.Plan;
import dev.tilework.internal.backend.Template;
import dev.tilework.internal.gpu.common.Geometry;
import dev.tilework.internal.gpu.common.GpuPolicy;
import dev.tilework.internal.gpu.common.GpuTiling;
import dev.tilework.internal.gpu.common.Kernel;
import dev.tilework.internal.move.ConcatMatrix;
import java.util.Optional;

/** Decides whether a GPU stages a concat in shared memory, by one of CANN's templates, and how large the tiles are. */
public final class ConcatPlanner {
    private ConcatPlanner() {}

    /** Empty unless a warp that read the inputs directly would touch too many cache lines at once. */
    public static Optional<Plan<GpuTiling>> plan(ConcatMatrix matrix, GpuPolicy policy) {
        int elementBytes = matrix.alignment(Kernel.VECTOR);
        long cacheLinesRead =
                Math.min(matrix.inputs(), (long) matrix.inputs() * Kernel.WARP * Integer.BYTES / matrix.rowBytes())
                        * Math.ceilDiv(Integer.BYTES, elementBytes);
        if (cacheLinesRead <= 2 * GpuPolicy.MAX_CACHE_LINES_READ
                || matrix.rows() < Kernel.WARP
                || !matrix.denseInputs()) {
            return Optional.empty();
        }
        // A tile is tall enough to read whole sectors of each input, and at least two of them.
        long quantum = Math.max(
                Geometry.rowQuantum(Geometry.bits(matrix.strides())),
                Long.highestOneBit(2L * Kernel.SECTOR * matrix.inputs() / matrix.rowBytes()));
        long rows = Math.min(Math.max(policy.tileBytes() / matrix.rowBytes() / quantum, 1) * quantum, matrix.rows());
        long across = Math.max(
                Math.ceilDiv(matrix.rowBytes() * rows, policy.tileBytes()),
                Math.ceilDiv(matrix.inputs(), ColumnGroup.MAX_SEGMENTS));
        long width =
                Math.min(Math.ceilDiv(matrix.rowBytes(), across * Kernel.SECTOR) * Kernel.SECTOR, matrix.rowBytes());
        long down = Math.ceilDiv(matrix.rows(), rows);
        Grid grid =
                new Grid(matrix, rows * Math.min(policy.stagedTilesPerBlock(down * across), down), width, rows, width);
        return Optional.of(Rectangles.plan(Template.tiled(matrix, false), grid, Geometry.PLAIN_SHARED_BYTES));
    }
}
