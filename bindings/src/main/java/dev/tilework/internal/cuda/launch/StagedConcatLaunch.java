package dev.tilework.internal.cuda.launch;

import dev.tilework.internal.cuda.launch.Struct.Field;
import dev.tilework.internal.gpu.ColumnGroup;
import dev.tilework.internal.gpu.GpuTiling;
import dev.tilework.internal.move.Matrix;
import dev.tilework.internal.move.Region;

/** The parameters of staged_concat.cu. The table has the groups, and then their segments. */
final class StagedConcatLaunch {
    private static final Struct LAUNCH = new Struct("staged_concat.cu", "ConcatLaunch");
    private static final Field TARGET = LAUNCH.field("target", 8);
    private static final Field ROWS = LAUNCH.field("rows", 8);
    private static final Field GUARD_ROWS = LAUNCH.field("guardRows", 8);
    private static final Field TARGET_STRIDE = LAUNCH.field("targetStride", 4);
    private static final Field TILE_ROWS = LAUNCH.field("tileRows", 4);
    private static final Field GROUPS = LAUNCH.field("groups", 4);
    private static final Field BLOCKS_PER_GROUP = LAUNCH.field("blocksPerGroup", 4);
    private static final Field HASH = LAUNCH.field("hash", 4);
    private static final Field TABLE = LAUNCH.field("table", Struct.TABLE);

    private static final Struct GROUP = new Struct("staged_concat.cu", "Group");
    private static final Field GROUP_COLUMN = GROUP.field("column", 8);
    private static final Field GROUP_WIDTH = GROUP.field("width", 4);
    private static final Field GROUP_FIRST_SEGMENT = GROUP.field("firstSegment", 4);
    private static final Field GROUP_SEGMENTS = GROUP.field("segments", 4);
    private static final Field GROUP_LOAD_SLOTS = GROUP.field("loadSlots", 4);

    private static final Struct SEGMENT = new Struct("staged_concat.cu", "Segment");
    private static final Field ADDRESS = SEGMENT.field("address", 8);
    private static final Field STRIDE = SEGMENT.field("stride", 4);
    private static final Field COLUMN = SEGMENT.field("column", 4);
    private static final Field WIDTH = SEGMENT.field("width", 4);
    private static final Field FIRST_SLOT = SEGMENT.field("firstSlot", 4);
    private static final Field SLOTS_PER_ROW = SEGMENT.field("slotsPerRow", 4);

    private StagedConcatLaunch() {}

    static Parameters of(GpuTiling.Staged tiling) {
        Matrix matrix = tiling.matrix();
        Words table = new Words();
        int firstSegment = 0;
        for (ColumnGroup group : tiling.groups()) {
            table.start(GROUP)
                    .set(GROUP_COLUMN, group.column())
                    .set(GROUP_WIDTH, group.width())
                    .set(GROUP_FIRST_SEGMENT, firstSegment)
                    .set(GROUP_SEGMENTS, group.segments().size())
                    .set(GROUP_LOAD_SLOTS, group.loadSlots());
            firstSegment += group.segments().size();
        }
        for (ColumnGroup group : tiling.groups()) {
            for (ColumnGroup.Segment segment : group.segments()) {
                Region input = matrix.region(segment.input());
                table.start(SEGMENT)
                        .address(ADDRESS, input.source(), input.sourceOffset() + segment.skipped())
                        .set(STRIDE, matrix.strides()[segment.input()])
                        .set(COLUMN, segment.column())
                        .set(WIDTH, segment.width())
                        .set(FIRST_SLOT, segment.firstSlot())
                        .set(SLOTS_PER_ROW, segment.slotsPerRow());
            }
        }
        Words fields = new Words()
                .startUpTo(TABLE)
                .address(TARGET, matrix.target(), matrix.targetOffset())
                .set(ROWS, matrix.rows())
                .set(GUARD_ROWS, tiling.guardRows())
                .set(TARGET_STRIDE, matrix.targetStride())
                .set(TILE_ROWS, tiling.tileRows())
                .set(GROUPS, tiling.groups().size())
                .set(BLOCKS_PER_GROUP, tiling.blocksPerGroup())
                .set(HASH, tiling.bankHash());
        return new Parameters("staged_concat", fields, table);
    }
}
