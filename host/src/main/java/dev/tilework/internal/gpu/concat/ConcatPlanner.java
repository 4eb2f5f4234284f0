package dev.tilework.internal.gpu.concat;

import dev.tilework.internal.ascend.Grid;
import dev.tilework.internal.backend.Plan;
import dev.tilework.internal.backend.Template;
import dev.tilework.internal.gpu.common.Geometry;
import dev.tilework.internal.gpu.common.GpuPolicy;
import dev.tilework.internal.gpu.common.GpuTiling;
import dev.tilework.internal.gpu.common.Kernel;
import dev.tilework.internal.move.Matrix;
import java.util.Optional;

/** When a GPU's own policy stages a concat in tiles, by one of CANN's templates, and how large they are. */
public final class ConcatPlanner {
    private ConcatPlanner() {}

    /** Only if a warp that went straight to the inputs would read too many of them at once. */
    public static Optional<Plan<GpuTiling>> plan(Matrix matrix, GpuPolicy policy) {
        int unit = matrix.unit(Kernel.VECTOR);
        long linesRead =
                Math.min(matrix.inputs(), (long) matrix.inputs() * Kernel.WARP * Integer.BYTES / matrix.rowBytes())
                        * Math.ceilDiv(Integer.BYTES, unit);
        if (linesRead <= 2 * GpuPolicy.MAX_LINES_READ || matrix.rows() < Kernel.WARP || !matrix.denseInputs()) {
            return Optional.empty();
        }
        // Each input gives a tile whole sectors, and at least two.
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
        Grid grid = new Grid(matrix, rows * Math.min(policy.tilesPerBlock(down * across), down), width, rows, width);
        return Optional.of(Rectangles.plan(Template.tiled(matrix, false), grid, Geometry.PLAIN_SHARED_BYTES));
    }
}
