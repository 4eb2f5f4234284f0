package dev.tilework.internal.cuda.launch;

import static dev.tilework.internal.cuda.launch.Structs.COLUMN_GROUP;
import static dev.tilework.internal.cuda.launch.Structs.RECTANGLES_LAUNCH;
import static dev.tilework.internal.cuda.launch.Structs.SEGMENT;

import dev.tilework.internal.ascend.Grid;
import dev.tilework.internal.backend.Template;
import dev.tilework.internal.gpu.common.Kernel;
import dev.tilework.internal.gpu.concat.ColumnGroup;
import dev.tilework.internal.gpu.concat.Gather;
import dev.tilework.internal.gpu.concat.Rectangles;
import dev.tilework.internal.gpu.concat.ScatterThreads;
import dev.tilework.internal.move.ConcatMatrix;
import dev.tilework.internal.move.Region;

/** The parameters of aligned.cu, unaligned_equal.cu, gather.cu and scatter.cu, which share rectangles.cuh. */
final class RectanglesLaunch {

    private RectanglesLaunch() {}

    static Parameters of(Rectangles tiling) {
        Grid grid = tiling.grid();
        ConcatMatrix matrix = grid.matrix();
        StructWriter table = new StructWriter().numbers(tiling.firstGroups(), tiling.firstGroups().length);
        int firstSegment = 0;
        for (ColumnGroup group : tiling.groups()) {
            addGroup(table, tiling, group, firstSegment);
            firstSegment += group.segments().size();
        }
        for (ColumnGroup group : tiling.groups()) {
            for (ColumnGroup.Segment segment : group.segments()) {
                Region input = matrix.region(segment.input());
                long stride = matrix.strides()[segment.input()];
                long lowest = segment.itemsPerRow() == 0 ? (grid.tileRows() - 1) * Math.min(stride, 0) : 0;
                table.start(SEGMENT)
                        .address(SEGMENT.address, input.operand(), input.sourceOffset() + segment.skipped() + lowest)
                        .set(SEGMENT.stride, stride)
                        .set(SEGMENT.column, segment.column())
                        .set(SEGMENT.width, segment.width())
                        .set(SEGMENT.firstItem, segment.firstItem())
                        .set(SEGMENT.place, segment.place() / Integer.BYTES)
                        .set(SEGMENT.itemsPerRow, segment.itemsPerRow());
            }
        }
        StructWriter fields = new StructWriter()
                .startUpTo(RECTANGLES_LAUNCH.table)
                .address(RECTANGLES_LAUNCH.target, matrix.target(), matrix.targetOffset())
                .set(RECTANGLES_LAUNCH.rows, matrix.rows())
                .set(RECTANGLES_LAUNCH.blockRows, grid.coreRows())
                .set(RECTANGLES_LAUNCH.guardRows, tiling.guardRows())
                .set(RECTANGLES_LAUNCH.targetStride, matrix.targetStride())
                .divisor(RECTANGLES_LAUNCH.blocksAcross, grid.coresAcross())
                .divisor(RECTANGLES_LAUNCH.tileRows, grid.tileRows())
                .set(RECTANGLES_LAUNCH.groups, tiling.groups().size())
                .set(RECTANGLES_LAUNCH.elementBytes, tiling.elementBytes())
                .set(RECTANGLES_LAUNCH.byWords, tiling.staging().byWords() ? 1 : 0)
                .set(RECTANGLES_LAUNCH.tileAt, tiling.shared().tile())
                .set(RECTANGLES_LAUNCH.segmentsAt, tiling.shared().segments())
                .set(RECTANGLES_LAUNCH.spansAt, tiling.shared().spans())
                .set(RECTANGLES_LAUNCH.stagedAt, tiling.shared().staged())
                .set(RECTANGLES_LAUNCH.ownersAt, tiling.shared().owners());
        return new Parameters(tiling.routine(), fields, table);
    }

    private static void addGroup(StructWriter table, Rectangles tiling, ColumnGroup group, int firstSegment) {
        boolean direct = tiling.template() == Template.UNALIGNED_EQUAL;
        table.start(COLUMN_GROUP)
                .set(COLUMN_GROUP.column, group.column())
                .set(COLUMN_GROUP.firstSegment, firstSegment)
                .set(COLUMN_GROUP.segments, group.segments().size())
                .set(
                        COLUMN_GROUP.onlySpans,
                        group.segments().stream().allMatch(segment -> segment.itemsPerRow() == 0) ? 1 : 0)
                .set(COLUMN_GROUP.items, group.items())
                .set(COLUMN_GROUP.width, group.width())
                .divisor(COLUMN_GROUP.pitch, group.pitch())
                .divisor(
                        COLUMN_GROUP.vectors, (group.width() + (direct ? 2 * (Kernel.VECTOR - 1) : 0)) / Kernel.VECTOR);
        if (tiling.template() == Template.SCATTER) {
            ScatterThreads scatter = ScatterThreads.of(
                    group, tiling.elementBytes(), tiling.grid().tileRows());
            table.divisor(COLUMN_GROUP.across, scatter.columns())
                    .set(COLUMN_GROUP.lead, scatter.teamShift())
                    .set(COLUMN_GROUP.rowStep, scatter.threadsPerColumn());
        } else if (tiling.template() != Template.ALIGNED) {
            long input = Math.min(tiling.grid().matrix().width(0), group.width());
            table.divisor(COLUMN_GROUP.across, input)
                    .set(COLUMN_GROUP.lead, input - group.segments().getFirst().width())
                    .set(COLUMN_GROUP.rowStep, Gather.rowStep(group.pitch()));
        }
    }
}
