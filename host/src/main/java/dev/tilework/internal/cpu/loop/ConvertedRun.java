package dev.tilework.internal.cpu.loop;

import dev.tilework.internal.cpu.tile.Passes;
import dev.tilework.internal.move.Dim;
import java.util.stream.Stream;

/** One contiguous conversion of elements that fill whole bytes. It skips the cost of planning rows and tiles. */
public record ConvertedRun(LoopNest nest, Passes passes, long cost) implements ParallelLoop {
    private static final long[] NO_INDEX = {};

    @Override
    public void run(Task task, long from, long to) {
        LoopNest part = cut(from) == 0 && to == cost ? nest : nest.narrowed(0, cut(from), cut(to) - cut(from));
        StridedMover mover = new StridedMover(task, nest, passes, nest.source(task), nest.target(task));
        mover.move(part.from(task, NO_INDEX), part.to(task, NO_INDEX), part.entry(), Dim.ONE, part.dim(0));
    }

    @Override
    public void record(Task task, Recording recording) {
        StridedMover mover = new StridedMover(task, nest, passes, nest.source(task), nest.target(task));
        recording.add(mover.prepared(
                nest.from(task, NO_INDEX), nest.to(task, NO_INDEX), nest.entry(), Dim.ONE, Dim.ONE, nest.dim(0)));
    }

    /** Tasks meet at a multiple of 64 elements, so that they share no cache line. */
    private long cut(long part) {
        return part == cost ? nest.dim(0).extent() : (part / LoopNest.CONVERSION_COST) & -64;
    }

    @Override
    public Stream<Stretch> written(long from, long to) {
        return Stream.of(new Stretch(nest.to() + cut(from) * nest.piece(), (cut(to) - cut(from)) * nest.piece()));
    }

    @Override
    public Stream<String> routines() {
        return Stream.of("Passes");
    }
}
