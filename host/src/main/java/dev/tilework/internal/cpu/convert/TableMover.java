package dev.tilework.internal.cpu.convert;

import dev.tilework.internal.cpu.jit.Constants;
import dev.tilework.internal.cpu.jit.Specialised;
import dev.tilework.internal.cpu.tile.Passes;
import dev.tilework.internal.cpu.walk.Dim;
import dev.tilework.internal.cpu.walk.Mover;
import dev.tilework.internal.cpu.walk.Task;
import dev.tilework.internal.move.Step;
import java.lang.foreign.MemorySegment;
import java.util.List;

/** Converts elements of 8 or 16 bits by looking them up, in one loop from the source to the target. */
public final class TableMover implements Mover {
    interface Loop {
        void lookUp(
                int[] table,
                MemorySegment source,
                long from,
                long fromStride,
                MemorySegment target,
                long to,
                long toStride,
                int count);
    }

    private final List<Step> steps;
    private final Passes passes;
    private final Dim along;
    private final Specialised<Loop> loops;

    /** There is a table for each entry of the scale, which must be the same all along the dim. */
    TableMover(List<Step> steps, Passes passes, Dim along) {
        this.steps = steps;
        this.passes = passes;
        this.along = along;
        int from = steps.getFirst().from().wholeBytes();
        int to = steps.getLast().to().wholeBytes();
        loops = Specialised.of(
                TableLoop.class,
                from,
                to,
                Constants.stride(along.source(), from),
                Constants.stride(along.target(), to));
    }

    @Override
    public void move(
            Task task,
            MemorySegment source,
            long from,
            MemorySegment target,
            long to,
            long entry,
            long rows,
            long columns) {
        int[][] tables = (int[][]) task.noted(passes);
        if (tables == null) {
            tables = Tables.of(steps, passes, task.arguments());
            task.note(passes, tables);
        }
        int[] table = tables[tables.length == 1 ? 0 : (int) entry];
        loops.on(source, target)
                .lookUp(table, source, from, along.source(), target, to, along.target(), Math.toIntExact(columns));
    }
}
