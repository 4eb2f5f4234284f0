package dev.tilework.internal.cuda.launch;

import dev.tilework.internal.ascend.Grid;
import dev.tilework.internal.backend.Template;
import dev.tilework.internal.cuda.launch.Struct.Field;
import dev.tilework.internal.gpu.ColumnGroup;
import dev.tilework.internal.gpu.Gather;
import dev.tilework.internal.gpu.Geometry;
import dev.tilework.internal.gpu.Rectangles;
import dev.tilework.internal.gpu.Scatter;
import dev.tilework.internal.move.Matrix;
import dev.tilework.internal.move.Region;

/** The parameters of aligned.cu, unaligned_equal.cu, gather.cu and scatter.cu, which share rectangles.cuh. */
final class RectanglesLaunch {
    private static final Struct LAUNCH = new Struct("rectangles.cuh", "RectanglesLaunch");
    private static final Field TARGET = LAUNCH.field("target", 8);
    private static final Field ROWS = LAUNCH.field("rows", 8);
    private static final Field BLOCK_ROWS = LAUNCH.field("blockRows", 8);
    private static final Field GUARD_ROWS = LAUNCH.field("guardRows", 8);
    private static final Field TARGET_STRIDE = LAUNCH.field("targetStride", 8);
    private static final Field BLOCKS_ACROSS = LAUNCH.field("blocksAcross", Struct.DIVISOR);
    private static final Field TILE_ROWS = LAUNCH.field("tileRows", Struct.DIVISOR);
    private static final Field GROUPS = LAUNCH.field("groups", 4);
    private static final Field UNIT = LAUNCH.field("unit", 2);
    private static final Field BY_WORDS = LAUNCH.field("byWords", 2);
    private static final Field TILE_AT = LAUNCH.field("tileAt", 4);
    private static final Field SEGMENTS_AT = LAUNCH.field("segmentsAt", 4);
    private static final Field SPANS_AT = LAUNCH.field("spansAt", 4);
    private static final Field STAGED_AT = LAUNCH.field("stagedAt", 4);
    private static final Field OWNERS_AT = LAUNCH.field("ownersAt", 4);
    private static final Field TABLE = LAUNCH.field("table", Struct.TABLE);

    private static final Struct GROUP = new Struct("rectangles.cuh", "Group");
    private static final Field GROUP_COLUMN = GROUP.field("column", 8);
    private static final Field GROUP_FIRST_SEGMENT = GROUP.field("firstSegment", 4);
    private static final Field GROUP_SEGMENTS = GROUP.field("segments", 2);
    private static final Field GROUP_ONLY_SPANS = GROUP.field("onlySpans", 2);
    private static final Field GROUP_SLOTS = GROUP.field("slots", 4);
    private static final Field GROUP_WIDTH = GROUP.field("width", 4);
    private static final Field GROUP_PITCH = GROUP.field("pitch", Struct.DIVISOR);
    private static final Field GROUP_VECTORS = GROUP.field("vectors", Struct.DIVISOR);
    private static final Field GROUP_ACROSS = GROUP.field("across", Struct.DIVISOR);
    private static final Field GROUP_LEAD = GROUP.field("lead", 4);
    private static final Field GROUP_ROW_STEP = GROUP.field("rowStep", 4);

    private static final Struct SEGMENT = new Struct("rectangles.cuh", "Segment");
    private static final Field ADDRESS = SEGMENT.field("address", 8);
    private static final Field STRIDE = SEGMENT.field("stride", 8);
    private static final Field COLUMN = SEGMENT.field("column", 4);
    private static final Field WIDTH = SEGMENT.field("width", 4);
    private static final Field FIRST_SLOT = SEGMENT.field("firstSlot", 2);
    private static final Field PLACE = SEGMENT.field("place", 2);
    private static final Field SLOTS_PER_ROW = SEGMENT.field("slotsPerRow", 2);

    private RectanglesLaunch() {}

    static Parameters of(Rectangles tiling) {
        Grid grid = tiling.grid();
        Matrix matrix = grid.matrix();
        Words table = new Words().numbers(tiling.firstGroups(), tiling.firstGroups().length);
        int firstSegment = 0;
        for (ColumnGroup group : tiling.groups()) {
            addGroup(table, tiling, group, firstSegment);
            firstSegment += group.segments().size();
        }
        for (ColumnGroup group : tiling.groups()) {
            for (ColumnGroup.Segment segment : group.segments()) {
                Region input = matrix.region(segment.input());
                long stride = matrix.strides()[segment.input()];
                long lowest = segment.slotsPerRow() == 0 ? (grid.tileRows() - 1) * Math.min(stride, 0) : 0;
                table.start(SEGMENT)
                        .address(ADDRESS, input.operand(), input.sourceOffset() + segment.skipped() + lowest)
                        .set(STRIDE, stride)
                        .set(COLUMN, segment.column())
                        .set(WIDTH, segment.width())
                        .set(FIRST_SLOT, segment.firstSlot())
                        .set(PLACE, segment.place() / Integer.BYTES)
                        .set(SLOTS_PER_ROW, segment.slotsPerRow());
            }
        }
        Words fields = new Words()
                .startUpTo(TABLE)
                .address(TARGET, matrix.target(), matrix.targetOffset())
                .set(ROWS, matrix.rows())
                .set(BLOCK_ROWS, grid.coreRows())
                .set(GUARD_ROWS, tiling.guardRows())
                .set(TARGET_STRIDE, matrix.targetStride())
                .divisor(BLOCKS_ACROSS, grid.coresAcross())
                .divisor(TILE_ROWS, grid.tileRows())
                .set(GROUPS, tiling.groups().size())
                .set(UNIT, tiling.unit())
                .set(BY_WORDS, tiling.staging().byWords() ? 1 : 0)
                .set(TILE_AT, tiling.shared().tile())
                .set(SEGMENTS_AT, tiling.shared().segments())
                .set(SPANS_AT, tiling.shared().spans())
                .set(STAGED_AT, tiling.shared().staged())
                .set(OWNERS_AT, tiling.shared().owners());
        return new Parameters(tiling.routine(), fields, table);
    }

    private static void addGroup(Words table, Rectangles tiling, ColumnGroup group, int firstSegment) {
        boolean direct = tiling.template() == Template.UNALIGNED_EQUAL;
        table.start(GROUP)
                .set(GROUP_COLUMN, group.column())
                .set(GROUP_FIRST_SEGMENT, firstSegment)
                .set(GROUP_SEGMENTS, group.segments().size())
                .set(
                        GROUP_ONLY_SPANS,
                        group.segments().stream().allMatch(segment -> segment.slotsPerRow() == 0) ? 1 : 0)
                .set(GROUP_SLOTS, group.slots())
                .set(GROUP_WIDTH, group.width())
                .divisor(GROUP_PITCH, group.pitch())
                .divisor(GROUP_VECTORS, (group.width() + (direct ? 2 * (Geometry.VECTOR - 1) : 0)) / Geometry.VECTOR);
        if (tiling.template() == Template.SCATTER) {
            Scatter scatter = Scatter.of(group, tiling.unit(), tiling.grid().tileRows());
            table.divisor(GROUP_ACROSS, scatter.columns())
                    .set(GROUP_LEAD, scatter.teamShift())
                    .set(GROUP_ROW_STEP, scatter.threadsPerColumn());
        } else if (tiling.template() != Template.ALIGNED) {
            long input = Math.min(tiling.grid().matrix().width(0), group.width());
            table.divisor(GROUP_ACROSS, input)
                    .set(GROUP_LEAD, input - group.segments().getFirst().width())
                    .set(GROUP_ROW_STEP, Gather.rowStep(group.pitch()));
        }
    }
}
