package dev.tilework.internal.cpu;

import static java.lang.Math.ceilDiv;

import dev.tilework.internal.backend.Grid;
import dev.tilework.internal.backend.Plan;
import dev.tilework.internal.backend.Template;
import dev.tilework.internal.move.Matrix;
import java.lang.foreign.MemorySegment;
import java.util.ArrayList;
import java.util.List;

/** Every concat template on the CPU. A task writes one rectangle of the output, as columns. */
public record ConcatLoop(Grid grid) implements Loop {
    /** Enough long rows to copy four at a time, each from another page. */
    private static final long COPY_ROWS = 32;

    static Plan<Loop> plan(Matrix matrix, CpuPolicy policy) {
        long rows = matrix.rows();
        long width = matrix.rowBytes();
        long shares = rows == 1 ? policy.longShares(matrix.outputBytes()) : policy.shares(matrix.outputBytes());
        // Few rows cannot be dealt evenly, so they are cut at multiples of a cache line too.
        long across = rows >= 4 * shares ? 1 : ceilDiv(shares, rows);
        long coreBytes = across == 1 ? width : ceilDiv(width, 64 * across) * 64;
        long coreRows = ceilDiv(rows, shares);
        if (rows == 1 || width / matrix.inputs() >= CpuPolicy.LONG_RUN_BYTES) {
            Grid grid = new Grid(matrix, coreRows, coreBytes, Math.min(coreRows, COPY_ROWS), coreBytes);
            return new Plan<>(Template.PURE_COPY, new ConcatLoop(grid), grid.cores(), 1, 0);
        }
        // Each input's loop needs some rows to pay for its start, even if a tile then holds only part of a row.
        long tileRows = Math.min(coreRows, Math.max(CpuPolicy.TILE_BYTES / coreBytes, 64));
        long tileBytes = Math.min(coreBytes, CpuPolicy.TILE_BYTES / tileRows);
        Grid grid = new Grid(matrix, coreRows, coreBytes, tileRows, tileBytes);
        Template template = Template.tiled(matrix, CpuPolicy.ALIGNMENT);
        return new Plan<>(template, new ConcatLoop(grid), grid.cores(), 1, (int) (tileRows * tileBytes));
    }

    @Override
    public boolean splitsColumns() {
        return grid.coresAcross() > 1;
    }

    @Override
    public String toString() {
        return grid.toString();
    }

    @Override
    public void run(int core, Task task) {
        Matrix matrix = grid.matrix();
        long firstRow = core / grid.coresAcross() * grid.coreRows();
        long rows = Math.min(grid.coreRows(), matrix.rows() - firstRow);
        long left = core % grid.coresAcross() * grid.coreBytes();
        long right = Math.min(left + grid.coreBytes(), matrix.rowBytes());
        MemorySegment target = task.memory(matrix.target());
        long to = task.offset(matrix.target()) + matrix.targetOffset() + firstRow * matrix.targetStride();
        List<Column> columns = new ArrayList<>();
        for (int input = matrix.inputAt(left); matrix.columns()[input] < right; input++) {
            long start = Math.max(left, matrix.columns()[input]);
            long width = Math.min(right, matrix.columns()[input + 1]) - start;
            int operand = matrix.region(input).source();
            long stride = matrix.strides()[input];
            long from = task.offset(operand)
                    + matrix.region(input).sourceOffset()
                    + firstRow * stride
                    + start
                    - matrix.columns()[input];
            if (rows == 1) {
                Rows.run(task.memory(operand), from, target, to + start, width);
            } else {
                columns.add(new Column.Source(start, width, task.memory(operand), from, stride));
            }
        }
        if (rows > 1) {
            new RowAssembler(task, columns, target, matrix.targetStride(), grid.tileRows(), rows).write(0, to, rows);
        }
    }
}
