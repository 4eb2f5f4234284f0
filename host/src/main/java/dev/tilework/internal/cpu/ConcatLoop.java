package dev.tilework.internal.cpu;

import dev.tilework.internal.plan.ConcatProblem;
import dev.tilework.internal.plan.Tiling;
import java.lang.foreign.MemorySegment;
import java.util.ArrayList;
import java.util.List;

/** Every concat template on the CPU: one core's rectangle, as columns. */
final class ConcatLoop {
    private ConcatLoop() {}

    static void run(Tiling.Grid grid, int core, Task task) {
        ConcatProblem problem = grid.problem();
        long firstRow = core / grid.coresAcross() * grid.coreRows();
        long rows = Math.min(grid.coreRows(), problem.rows() - firstRow);
        long left = core % grid.coresAcross() * grid.coreBytes();
        long right = Math.min(left + grid.coreBytes(), problem.rowBytes());
        MemorySegment target = task.memory(problem.target());
        long to = task.offset(problem.target()) + firstRow * problem.targetStride();
        List<Column> columns = new ArrayList<>();
        for (int input = problem.inputAt(left); problem.columns()[input] < right; input++) {
            long start = Math.max(left, problem.columns()[input]);
            long width = Math.min(right, problem.columns()[input + 1]) - start;
            int operand = problem.operands()[input];
            long stride = problem.strides()[input];
            long from = task.offset(operand) + firstRow * stride + start - problem.columns()[input];
            if (rows == 1) {
                Rows.run(task.memory(operand), from, target, to + start, width);
            } else {
                columns.add(new Column.Source(start, width, task.memory(operand), from, stride));
            }
        }
        if (rows > 1) {
            new RowAssembler(task, columns, target, problem.targetStride(), grid.tileRows(), rows).write(0, to, rows);
        }
    }
}
