package dev.tilework.internal.cpu.rows;

import dev.tilework.internal.cpu.walk.Sweep;
import dev.tilework.internal.cpu.walk.Task;
import java.util.List;
import java.util.stream.Stream;

/**
 * Sweeps that interleave in one target, as the inputs of a concat and the sides of a pad do. They take turns, each with the
 * same share of its work, and so write one tile while that is in the cache.
 *
 * @param step the cost of a turn of them all
 */
record Band(List<Sweep> sweeps, long cost, long step) implements Sweep {
    @Override
    public void run(Task task, long from, long to) {
        for (long at = from; at < to; at += step) {
            for (Sweep sweep : sweeps) {
                sweep.run(task, share(sweep, at), share(sweep, Math.min(at + step, to)));
            }
        }
    }

    private long share(Sweep sweep, long part) {
        return part == cost ? sweep.cost() : (long) ((double) part / cost * sweep.cost());
    }

    @Override
    public Stream<Stretch> written(long from, long to) {
        return sweeps.stream().flatMap(sweep -> sweep.written(share(sweep, from), share(sweep, to)));
    }

    @Override
    public Stream<String> routines() {
        return Stream.concat(Stream.of("Band"), sweeps.stream().flatMap(Sweep::routines));
    }
}
