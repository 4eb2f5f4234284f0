package dev.tilework.internal.cpu.rows;

import dev.tilework.internal.cpu.loop.ParallelLoop;
import dev.tilework.internal.cpu.loop.Task;
import java.util.List;
import java.util.stream.Stream;

/**
 * Runs loops whose outputs interleave in one target, as the inputs of a concat and the sides of a pad do. Each does the
 * same fraction of its work in turn, so they all write one tile while it is in the cache.
 *
 * @param step the cost of one tile, over all the loops
 */
record Interleaver(List<ParallelLoop> loops, long cost, long step) implements ParallelLoop {
    @Override
    public void run(Task task, long from, long to) {
        for (long at = from; at < to; at += step) {
            for (ParallelLoop loop : loops) {
                loop.run(task, share(loop, at), share(loop, Math.min(at + step, to)));
            }
        }
    }

    private long share(ParallelLoop loop, long part) {
        return part == cost ? loop.cost() : (long) ((double) part / cost * loop.cost());
    }

    @Override
    public Stream<Stretch> written(long from, long to) {
        return loops.stream().flatMap(loop -> loop.written(share(loop, from), share(loop, to)));
    }

    @Override
    public Stream<String> routines() {
        return Stream.concat(Stream.of("Interleaver"), loops.stream().flatMap(ParallelLoop::routines));
    }
}
