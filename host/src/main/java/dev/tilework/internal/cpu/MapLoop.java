package dev.tilework.internal.cpu;

import dev.tilework.internal.plan.Box;
import dev.tilework.internal.plan.MapProblem;
import dev.tilework.internal.plan.Tiling;
import java.lang.foreign.MemorySegment;

/** Ndtri and cast on the CPU. Their loops take one native run, so short runs and heap memory pass through scratch. */
final class MapLoop {
    static final int BLOCK = 2048;
    private static final int LONG_RUN = 128;

    /** Maps {@code count} adjacent elements, at most {@link #BLOCK}. */
    interface Kernel {
        void apply(MemorySegment source, long from, MemorySegment target, long to, int count);
    }

    private final MapProblem problem;
    private final Task task;
    private final Kernel kernel;
    private final MemorySegment source;
    private final MemorySegment target;

    private MapLoop(MapProblem problem, Task task, long elements) {
        this.problem = problem;
        this.task = task;
        kernel = problem.kind() == MapProblem.Kind.CAST
                ? new CastLoop(problem.from(), problem.to(), (int) Math.min(elements, BLOCK))
                : Vectors.NDTRI.loops(8 * elements).kernel(problem.to().format());
        source = task.memory(0);
        target = task.memory(1);
    }

    static void run(Tiling.MapBatches tiling, int core, Task task) {
        Tiling.Batches batches = tiling.batches();
        for (int i = batches.starts()[core]; i < batches.starts()[core + 1]; i++) {
            Box box = batches.boxes().get(i);
            new MapLoop(tiling.problem(), task, box.size()).map(box);
        }
    }

    private void map(Box box) {
        int last = box.rank() - 1;
        long rows = last < 0 ? 1 : box.extents()[last];
        long fromStep = last < 0 ? 0 : problem.sourceBytes(box.sourceStrides()[last]);
        long toStep = last < 0 ? 0 : problem.targetBytes(box.targetStrides()[last]);
        long batch = box.run() < LONG_RUN ? BLOCK / box.run() : 1;
        for (long plane = 0; plane < box.runs() / rows; plane++) {
            long from = task.offset(0) + problem.sourceBytes(box.sourceAt(plane, last));
            long to = task.offset(1) + problem.targetBytes(box.targetAt(plane, last));
            for (long row = 0; row < rows; row += batch) {
                for (long done = 0; done < box.run(); done += BLOCK) {
                    block(
                            from + row * fromStep + problem.sourceBytes(done),
                            fromStep,
                            to + row * toStep + problem.targetBytes(done),
                            toStep,
                            (int) Math.min(BLOCK, box.run() - done),
                            (int) Math.min(batch, rows - row));
                }
            }
        }
    }

    private void block(long from, long fromStep, long to, long toStep, int run, int rows) {
        long inWidth = problem.sourceBytes(run);
        long outWidth = problem.targetBytes(run);
        boolean gathers = !source.isNative() || (rows > 1 && fromStep != inWidth);
        boolean scatters = !target.isNative() || (rows > 1 && toStep != outWidth);
        MemorySegment in = gathers ? task.scratch().input : source;
        MemorySegment out = scatters ? task.scratch().output : target;
        if (gathers) {
            new Rows(task, inWidth * (rows - 1)).copy(source, from, fromStep, in, 0, inWidth, inWidth, rows);
        }
        kernel.apply(in, gathers ? 0 : from, out, scatters ? 0 : to, run * rows);
        if (scatters) {
            new Rows(task, outWidth * (rows - 1)).copy(out, 0, outWidth, target, to, toStep, outWidth, rows);
        }
    }
}
