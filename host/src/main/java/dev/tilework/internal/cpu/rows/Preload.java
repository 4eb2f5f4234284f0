package dev.tilework.internal.cpu.rows;

import static java.lang.Math.ceilDiv;

import dev.tilework.internal.cpu.jit.Copier;
import dev.tilework.internal.cpu.loop.ParallelLoop;
import dev.tilework.internal.cpu.loop.Task;
import dev.tilework.internal.move.Dim;
import dev.tilework.internal.move.Region;
import dev.tilework.internal.move.Source;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * Prefetches a tile of an {@link Interleaver}'s target, by reading a byte of each cache line. Lookups write their tile
 * a column at a time, which the processor would not fetch ahead.
 *
 * @param cost the count of cache lines
 */
record Preload(int target, long start, long cost) implements ParallelLoop {
    private static final int LINE_BYTES = 64;

    /**
     * Empty unless the regions have lookups, and the {@code bytes} that they write fill most of their address range.
     */
    static Optional<ParallelLoop> of(List<Region> group, long bytes) {
        long start = Long.MAX_VALUE;
        long end = 0;
        boolean looksUp = false;
        for (Region region : group) {
            start = Math.min(start, region.targetBytes(region.targetOffset()));
            end = Math.max(end, region.targetEnd());
            looksUp |= region.source() instanceof Source.Indexed;
        }
        return looksUp && end - start < 2 * bytes
                ? Optional.of(new Preload(group.getFirst().target(), start, ceilDiv(end - start, LINE_BYTES)))
                : Optional.empty();
    }

    @Override
    public void run(Task task, long from, long to) {
        long at = task.offset(target) + start + from * LINE_BYTES;
        Copier.copy(task.memory(target), at, task.scratch().memory(1), 0, 1, new Dim(to - from, LINE_BYTES, 0));
    }

    @Override
    public Stream<String> routines() {
        return Stream.empty();
    }
}
