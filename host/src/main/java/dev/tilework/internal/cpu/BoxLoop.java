package dev.tilework.internal.cpu;

import dev.tilework.internal.plan.Box;
import dev.tilework.internal.plan.Tiling;
import java.lang.foreign.MemorySegment;
import java.util.ArrayList;
import java.util.List;

/** The strided copy on the CPU. */
final class BoxLoop {
    private static final int TILE_BYTES = 16 << 10;

    /** A last dim this short is unrolled into columns, so that the loops run along a longer one. */
    private static final int MAX_UNROLLED = 16;

    /** A transposed tile's lines, and their bytes; the pitch is odd in cache lines, which spreads them over the sets. */
    private static final int TRANSPOSED_LINES = 128;

    private static final int LINE_BYTES = 256;
    private static final int LINE_PITCH = LINE_BYTES + 64;

    private final Task task;
    private final Box box;
    private final MemorySegment target;

    private BoxLoop(Task task, Box box) {
        this.task = task;
        this.box = box;
        target = task.memory(box.target());
    }

    static void run(Tiling.Batches batches, int core, Task task) {
        for (int i = batches.starts()[core]; i < batches.starts()[core + 1]; i++) {
            new BoxLoop(task, batches.boxes().get(i)).copy();
        }
    }

    private void copy() {
        int last = box.rank() - 1;
        int across = box.transposedDim();
        if (last < 0 && box.isFill()) {
            new Rows(task, 0).fill(box.fill(), target, task.offset(box.target()) + box.targetOffset(), 0, box.run(), 1);
        } else if (last < 0) {
            long from = task.offset(box.source()) + box.sourceOffset();
            Rows.run(
                    task.memory(box.source()), from, target, task.offset(box.target()) + box.targetOffset(), box.run());
        } else if (last > 0 && box.extents()[last] <= MAX_UNROLLED && box.run() < 64) {
            byColumns(across >= 0 ? across : last - 1, last);
        } else if (across >= 0 && box.run() <= 32 && box.sourceStrides()[last] > 32) {
            transpose(across, last);
        } else {
            byColumns(last, across >= 0 && box.extents()[across] <= MAX_UNROLLED * 2 ? across : -1);
        }
    }

    /** Rows along one dim, whose columns are the indices of another, if there is one. */
    private void byColumns(int rowDim, int columnDim) {
        long count = columnDim < 0 ? 1 : box.extents()[columnDim];
        List<Column> columns = new ArrayList<>();
        for (int i = 0; i < count; i++) {
            long start = i == 0 ? 0 : i * box.targetStrides()[columnDim];
            long from = i == 0 ? 0 : i * box.sourceStrides()[columnDim];
            columns.add(
                    box.isFill()
                            ? new Column.Filled(start, box.run(), box.fill())
                            : new Column.Source(
                                    start, box.run(), task.memory(box.source()), from, box.sourceStrides()[rowDim]));
        }
        long rows = box.extents()[rowDim];
        long tileRows = Math.clamp(TILE_BYTES / (count * box.run()), 1, rows);
        long stride = box.targetStrides()[rowDim];
        long totalRows = box.runs() / count;
        // Columns further apart than rows are separate outputs, which each get a weave of their own.
        List<List<Column>> groups = columnDim >= 0 && box.targetStrides()[columnDim] > stride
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
                            from + row * box.sourceStrides()[rowDim], to + row * stride, Math.min(batch, rows - row));
                }
            }
        });
    }

    /** A tile passes through scratch, where its lines do not evict each other as they would at a power-of-two stride. */
    private void transpose(int across, int last) {
        Rows rows = new Rows(task, box.size());
        MemorySegment source = task.memory(box.source());
        MemorySegment tile = task.scratch().input;
        long run = box.run();
        long perLine = LINE_BYTES / run;
        long lineStride = box.sourceStrides()[last];
        forEachPlane(across, last, (from, to) -> {
            for (long column = 0; column < box.extents()[across]; column += perLine) {
                long columns = Math.min(perLine, box.extents()[across] - column);
                for (long line = 0; line < box.extents()[last]; line += TRANSPOSED_LINES) {
                    int lines = (int) Math.min(TRANSPOSED_LINES, box.extents()[last] - line);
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
                        long at = to + (column + i) * box.targetStrides()[across] + line * run;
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
        long from = box.isFill() ? 0 : task.offset(box.source()) + box.sourceOffset();
        visit(0, first, second, from, task.offset(box.target()) + box.targetOffset(), action);
    }

    private void visit(int dim, int first, int second, long from, long to, PlaneAction action) {
        if (dim == box.rank()) {
            action.at(from, to);
            return;
        }
        long extent = dim == first || dim == second ? 1 : box.extents()[dim];
        for (long i = 0; i < extent; i++) {
            visit(
                    dim + 1,
                    first,
                    second,
                    from + i * box.sourceStrides()[dim],
                    to + i * box.targetStrides()[dim],
                    action);
        }
    }
}
