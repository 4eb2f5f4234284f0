package dev.tilework.internal.cpu;

import static java.lang.Math.ceilDiv;

import dev.tilework.internal.backend.Plan;
import dev.tilework.internal.backend.Template;
import dev.tilework.internal.move.Border;
import java.lang.foreign.MemorySegment;
import java.util.ArrayList;
import java.util.List;
import java.util.OptionalLong;

/**
 * A bordered box on the CPU. A slab, which is one index of the band axis, is a row whose columns are input and fill. Slabs
 * outside the input are all fill.
 */
public record PadLoop(Border border, int bandAxis, long tileRows, long rowsPerTask) implements Loop {
    /** A loop over fewer bytes than this spends its time starting. */
    private static final long MIN_PLANE_BYTES = 1024;

    /** Long rows do as well as separate regions. */
    static boolean fits(Border border) {
        return border.axes().size() > 1 && border.row().extent() < 4 * CpuPolicy.LONG_RUN_BYTES;
    }

    static Plan<Loop> plan(Border border, CpuPolicy policy) {
        int axis = border.axes().size() - 2;
        while (axis > 0 && border.slabBytes(axis - 1) < MIN_PLANE_BYTES) {
            axis--;
        }
        long slab = border.slabBytes(axis);
        long slabs = border.outputBytes() / slab;
        long rowsPerTask = ceilDiv(slabs, policy.shares(border.outputBytes()));
        long tileRows = Math.clamp(CpuPolicy.TILE_BYTES / slab, 1, rowsPerTask);
        return new Plan<>(
                border.row().extent() < CpuPolicy.LONG_RUN_BYTES ? Template.PAD_NARROW : Template.PAD_WIDE,
                "a band of rows is a concat of input and fill",
                new PadLoop(border, axis, tileRows, rowsPerTask),
                ceilDiv(slabs, rowsPerTask),
                1,
                (int) (tileRows * slab));
    }

    @Override
    public String toString() {
        return "tiles of " + tileRows + " slabs of " + border.slabBytes(bandAxis) + " bytes";
    }

    @Override
    public void run(int core, Task task) {
        Border.Axis band = border.axes().get(bandAxis);
        long slab = border.slabBytes(bandAxis);
        long first = core * rowsPerTask;
        long end = Math.min(first + rowsPerTask, border.outputBytes() / slab);
        MemorySegment target = task.memory(border.box().target());
        long origin = task.offset(border.box().target());
        List<Column> columns = new ArrayList<>();
        addColumns(
                columns,
                border,
                bandAxis + 1,
                task.offset(border.box().source()) + border.box().sourceOffset(),
                band.sourceStride(),
                task);
        RowAssembler assembler = new RowAssembler(task, columns, target, slab, tileRows, end - first);
        Rows filler = new Rows(task, 0);
        long written = first;
        for (long plane = first / band.extent(); plane * band.extent() < end; plane++) {
            long top = plane * band.extent() + band.before();
            long from = Math.max(top, first);
            long to = Math.min(top + band.kept(), end);
            OptionalLong source = planeSource(border, bandAxis, plane);
            if (from < to && source.isPresent()) {
                filler.fill(border.fill(), target, origin + written * slab, 0, (from - written) * slab, 1);
                assembler.write(
                        source.getAsLong() + (from - top) * band.sourceStride(), origin + from * slab, to - from);
                written = to;
            }
        }
        filler.fill(border.fill(), target, origin + written * slab, 0, (end - written) * slab, 1);
    }

    /** Where a plane starts in the input, unless it is all fill. */
    private static OptionalLong planeSource(Border border, int bandAxis, long plane) {
        long offset = 0;
        long rest = plane;
        for (int i = bandAxis - 1; i >= 0; i--) {
            Border.Axis axis = border.axes().get(i);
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
            List<Column> columns, Border border, int index, long offset, long stride, Task task) {
        Border.Axis axis = border.axes().get(index);
        addFill(columns, border, axis.before() * axis.targetStride());
        if (index == border.axes().size() - 1) {
            columns.add(new Column.Source(
                    end(columns), axis.kept(), task.memory(border.box().source()), offset, stride));
        } else {
            for (long i = 0; i < axis.kept(); i++) {
                addColumns(columns, border, index + 1, offset + i * axis.sourceStride(), stride, task);
            }
        }
        addFill(columns, border, (axis.extent() - axis.before() - axis.kept()) * axis.targetStride());
    }

    private static void addFill(List<Column> columns, Border border, long width) {
        if (width > 0) {
            long end = end(columns) + width;
            long start = !columns.isEmpty() && columns.getLast() instanceof Column.Filled
                    ? columns.removeLast().start()
                    : end - width;
            columns.add(new Column.Filled(start, end - start, border.fill()));
        }
    }

    private static long end(List<Column> columns) {
        return columns.isEmpty()
                ? 0
                : columns.getLast().start() + columns.getLast().width();
    }
}
