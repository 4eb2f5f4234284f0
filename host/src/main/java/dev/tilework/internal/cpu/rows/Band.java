package dev.tilework.internal.cpu.rows;

import dev.tilework.internal.cpu.walk.Nest;
import dev.tilework.internal.cpu.walk.Sweep;
import dev.tilework.internal.cpu.walk.Task;
import java.util.List;
import java.util.stream.Stream;

/**
 * Walks that interleave in one target, as the inputs of a concat and the sides of a pad do. It moves along the target,
 * and has every walk write its part of a tile while that is in the cache. Their dims must be in target order.
 */
final class Band implements Sweep {

    private final List<Walk> walks;
    private final long tileBytes;
    private final long start;
    private final long span;
    private final long cost;

    private Band(List<Walk> walks, long tileBytes) {
        this.walks = walks;
        this.tileBytes = tileBytes;
        long least = Long.MAX_VALUE;
        long most = Long.MIN_VALUE;
        long sum = 0;

        for (Walk walk : walks) {
            sum += walk.cost();
            for (Nest part : walk.parts) {
                least = Math.min(least, part.to());
                most = Math.max(most, part.end());
            }
        }
        start = least;
        span = most - least;
        cost = sum;
    }

    /** One band or, if it would gain nothing, the walks as they are. */
    static List<? extends Sweep> of(List<Walk> walks, long tileBytes) {
        Band band = walks.size() > 1 ? new Band(walks, tileBytes) : null;
        return band != null && band.span > tileBytes ? List.of(band) : walks;
    }

    @Override
    public long cost() {
        return cost;
    }

    @Override
    public void run(Task task, long from, long to) {
        long first = cut(from);
        long end = cut(to);
        Walk.Cursor[] cursors = new Walk.Cursor[walks.size()];
        for (int i = 0; i < cursors.length; i++) {
            Walk walk = walks.get(i);
            cursors[i] = walk.new Cursor(task, walk.slabsBefore(first), walk.slabsBefore(end));
        }
        int target = walks.getFirst().nest.region().target();
        for (long at = first; at < end; at += tileBytes) {

            for (Walk.Cursor cursor : cursors) {
                cursor.advanceTo(task.offset(target) + at + tileBytes);
            }
        }
    }

    private long cut(long part) {
        return start + (part == cost ? span : (long) ((double) part / cost * span));
    }

    @Override
    public Stream<Stretch> written(long from, long to) {
        return walks.stream()
                .flatMap(walk -> walk.slabsWritten(walk.slabsBefore(cut(from)), walk.slabsBefore(cut(to))));
    }

    @Override
    public Stream<String> movers() {
        return Stream.concat(Stream.of("Band"), walks.stream().flatMap(Walk::movers));
    }
}
