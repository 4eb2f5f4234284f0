package dev.tilework.internal.cpu;

import dev.tilework.internal.move.Region;
import java.lang.foreign.MemorySegment;
import java.util.ArrayList;
import java.util.List;

/** Copies or fills one region, of any rank. */
final class StridedCopy {
    private static final int TILE_BYTES = 16 << 10;

    /** A last dim this short is unrolled into columns, so that the loops run along a longer one. */
    private static final int MAX_UNROLLED = 16;

    /** A transposed tile's lines, and their bytes; the pitch is odd in cache lines, which spreads them over the sets. */
    private static final int TRANSPOSED_LINES = 128;

    private static final int LINE_BYTES = 256;
    private static final int LINE_PITCH = LINE_BYTES + 64;

    private final Task task;
    private final Region region;
    private final MemorySegment target;

    private StridedCopy(Task task, Region region) {
        this.task = task;
        this.region = region;
        target = task.memory(region.target());
    }

    static void run(Region region, Task task) {
        new StridedCopy(task, region).copy();
    }

    private void copy() {
        int last = region.rank() - 1;
        int across = region.transposedDim();
        if (last < 0 && region.isFill()) {
            new Rows(task, 0)
                    .fill(
                            region.fill(),
                            target,
                            task.offset(region.target()) + region.targetOffset(),
                            0,
                            region.run(),
                            1);
        } else if (last < 0) {
            long from = task.offset(region.source()) + region.sourceOffset();
            Rows.run(
                    task.memory(region.source()),
                    from,
                    target,
                    task.offset(region.target()) + region.targetOffset(),
                    region.run());
        } else if (last > 0 && region.extents()[last] <= MAX_UNROLLED && region.run() < 64) {
            byColumns(across >= 0 ? across : last - 1, last);
        } else if (across >= 0 && region.run() <= 32 && region.sourceStrides()[last] > 32) {
            transpose(across, last);
        } else {
            byColumns(last, across >= 0 && region.extents()[across] <= MAX_UNROLLED * 2 ? across : -1);
        }
    }

    /** Rows along one dim, whose columns are the indices of another, if there is one. */
    private void byColumns(int rowDim, int columnDim) {
        long count = columnDim < 0 ? 1 : region.extents()[columnDim];
        List<Column> columns = new ArrayList<>();
        for (int i = 0; i < count; i++) {
            long start = i == 0 ? 0 : i * region.targetStrides()[columnDim];
            long from = i == 0 ? 0 : i * region.sourceStrides()[columnDim];
            columns.add(
                    region.isFill()
                            ? new Column.Filled(start, region.run(), region.fill())
                            : new Column.Source(
                                    start,
                                    region.run(),
                                    task.memory(region.source()),
                                    from,
                                    region.sourceStrides()[rowDim]));
        }
        long rows = region.extents()[rowDim];
        long tileRows = Math.clamp(TILE_BYTES / (count * region.run()), 1, rows);
        long stride = region.targetStrides()[rowDim];
        long totalRows = region.runs() / count;
        // Columns further apart than rows are separate outputs, which each get a weave of their own.
        List<List<Column>> groups = columnDim >= 0 && region.targetStrides()[columnDim] > stride
                ? columns.stream().map(List::of).toList()
                : List.of(columns);
        List<RowAssembler> assemblers = groups.stream()
                .map(group -> new RowAssembler(task, group, target, stride, tileRows, totalRows))
                .toList();
        long batch = groups.size() == 1 ? rows : tileRows;
        forEachPlane(rowDim, columnDim, (from, to) -> {
            for (long row = 0; row < rows; row += batch) {
                for (RowAssembler assembler : assemblers) {
                    assembler.write(
                            from + row * region.sourceStrides()[rowDim],
                            to + row * stride,
                            Math.min(batch, rows - row));
                }
            }
        });
    }

    /** A tile passes through scratch, where its lines do not evict each other as they would at a power-of-two stride. */
    private void transpose(int across, int last) {
        Rows rows = new Rows(task, region.size());
        MemorySegment source = task.memory(region.source());
        MemorySegment tile = task.scratch().input;
        long run = region.run();
        long perLine = LINE_BYTES / run;
        long lineStride = region.sourceStrides()[last];
        forEachPlane(across, last, (from, to) -> {
            for (long column = 0; column < region.extents()[across]; column += perLine) {
                long columns = Math.min(perLine, region.extents()[across] - column);
                for (long line = 0; line < region.extents()[last]; line += TRANSPOSED_LINES) {
                    int lines = (int) Math.min(TRANSPOSED_LINES, region.extents()[last] - line);
                    rows.copy(
                            source,
                            from + line * lineStride + column * run,
                            lineStride,
                            tile,
                            0,
                            LINE_PITCH,
                            columns * run,
                            lines);
                    for (long i = 0; i < columns; i++) {
                        long at = to + (column + i) * region.targetStrides()[across] + line * run;
                        rows.copy(tile, i * run, LINE_PITCH, target, at, run, run, lines);
                    }
                }
            }
        });
    }

    private interface PlaneAction {
        void at(long sourceOffset, long targetOffset);
    }

    /** Visits each index of the dims other than the two given. */
    private void forEachPlane(int first, int second, PlaneAction action) {
        long from = region.isFill() ? 0 : task.offset(region.source()) + region.sourceOffset();
        visit(0, first, second, from, task.offset(region.target()) + region.targetOffset(), action);
    }

    private void visit(int dim, int first, int second, long from, long to, PlaneAction action) {
        if (dim == region.rank()) {
            action.at(from, to);
            return;
        }
        long extent = dim == first || dim == second ? 1 : region.extents()[dim];
        for (long i = 0; i < extent; i++) {
            visit(
                    dim + 1,
                    first,
                    second,
                    from + i * region.sourceStrides()[dim],
                    to + i * region.targetStrides()[dim],
                    action);
        }
    }
}
