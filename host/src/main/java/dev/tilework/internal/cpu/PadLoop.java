package dev.tilework.internal.cpu;

import dev.tilework.internal.plan.PadProblem;
import dev.tilework.internal.plan.Tiling;
import java.util.ArrayList;
import java.util.List;
import java.util.OptionalLong;

/** A constant pad on the CPU. A slab is a row whose columns are input and fill; slabs outside the input are all fill. */
final class PadLoop {
    private PadLoop() {}

    static void run(Tiling.PadBands bands, int core, Task task) {
        PadProblem problem = bands.problem();
        PadProblem.Axis band = problem.axes().get(bands.axis());
        long slab = problem.slabBytes(bands.axis());
        long first = core * bands.rowsPerCore();
        long end = Math.min(first + bands.rowsPerCore(), problem.outputBytes() / slab);
        List<Column> columns = new ArrayList<>();
        addColumns(
                columns, problem, bands.axis() + 1, task.offset(0) + problem.sourceOffset(), band.sourceStride(), task);
        RowAssembler assembler = new RowAssembler(task, columns, task.memory(1), slab, bands.tileRows(), end - first);
        Rows filler = new Rows(task, 0);
        long written = first;
        for (long plane = first / band.extent(); plane * band.extent() < end; plane++) {
            long origin = plane * band.extent() + band.before();
            long from = Math.max(origin, first);
            long to = Math.min(origin + band.kept(), end);
            OptionalLong source = planeSource(problem, bands.axis(), plane);
            if (from < to && source.isPresent()) {
                filler.fill(
                        problem.fill(), task.memory(1), task.offset(1) + written * slab, 0, (from - written) * slab, 1);
                assembler.write(
                        source.getAsLong() + (from - origin) * band.sourceStride(),
                        task.offset(1) + from * slab,
                        to - from);
                written = to;
            }
        }
        filler.fill(problem.fill(), task.memory(1), task.offset(1) + written * slab, 0, (end - written) * slab, 1);
    }

    /** Where a plane starts in the input, unless it is all fill. */
    private static OptionalLong planeSource(PadProblem problem, int bandAxis, long plane) {
        long offset = 0;
        long rest = plane;
        for (int i = bandAxis - 1; i >= 0; i--) {
            PadProblem.Axis axis = problem.axes().get(i);
            long index = rest % axis.extent();
            if (!axis.keeps(index)) {
                return OptionalLong.empty();
            }
            offset += (index - axis.before()) * axis.sourceStride();
            rest /= axis.extent();
        }
        return OptionalLong.of(offset);
    }

    private static void addColumns(
            List<Column> columns, PadProblem problem, int index, long offset, long stride, Task task) {
        PadProblem.Axis axis = problem.axes().get(index);
        addFill(columns, problem, axis.before() * axis.targetStride());
        if (index == problem.axes().size() - 1) {
            columns.add(new Column.Source(end(columns), axis.kept(), task.memory(0), offset, stride));
        } else {
            for (long i = 0; i < axis.kept(); i++) {
                addColumns(columns, problem, index + 1, offset + i * axis.sourceStride(), stride, task);
            }
        }
        addFill(columns, problem, (axis.extent() - axis.before() - axis.kept()) * axis.targetStride());
    }

    private static void addFill(List<Column> columns, PadProblem problem, long width) {
        if (width > 0) {
            long end = end(columns) + width;
            long start = !columns.isEmpty() && columns.getLast() instanceof Column.Filled
                    ? columns.removeLast().start()
                    : end - width;
            columns.add(new Column.Filled(start, end - start, problem.fill()));
        }
    }

    private static long end(List<Column> columns) {
        return columns.isEmpty()
                ? 0
                : columns.getLast().start() + columns.getLast().width();
    }
}
