package dev.tilework.internal.cpu.walk;

import dev.tilework.internal.move.Region;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;

/**
 * Regions that interleave in one target, as the inputs of a concat and the sides of a pad do. It moves along the target, and
 * has every region write its part of a tile while that is in the cache.
 */
public final class Band implements Sweep {
    /** More would leave the second-level cache before it is written. */
    private static final int MAX_PREFETCHED_BYTES = 1 << 20;

    /** Each region needs this much of a tile, to pay for starting its loop and its stream. */
    private static final int BYTES_PER_REGION = 2048;

    /** A narrow column needs hundreds of rows to pay for starting its passes. */
    private static final int CONVERTED_TILE_BYTES = 64 << 10;

    /** So many walks write a tile in an order that the processor's own prefetcher cannot follow. */
    private static final int MIN_SCATTERED = 6;

    private final List<Walk> walks;
    private final long tileBytes;
    private final int target;
    private final long start;
    private final long span;
    private final long cost;
    private final boolean prefetches;

    private Band(List<Walk> walks, long tileBytes, boolean scattered) {
        this.walks = walks;
        this.tileBytes = tileBytes;
        target = walks.getFirst().nest.region().target();
        long least = Long.MAX_VALUE;
        long most = Long.MIN_VALUE;
        long sum = 0;
        long bytes = 0;
        for (Walk walk : walks) {
            least = Math.min(least, walk.nest.targetOffset());
            most = Math.max(most, walk.nest.targetOffset() + walk.nest.span());
            sum += walk.cost();
            bytes += walk.nest.sizeUnder(-1);
        }
        start = least;
        span = most - least;
        cost = sum;
        prefetches = scattered && 2 * bytes > span && tileBytes <= MAX_PREFETCHED_BYTES;
    }

    /** Collects the walks of regions whose spans overlap. Their elements must be whole bytes. */
    public static final class Builder {
        private final List<Walk> walks = new ArrayList<>();
        private long tileBytes;
        private boolean transposes;

        public Builder(List<Region> regions) {
            tileBytes = Math.max(Tiler.TILE_BYTES, (long) regions.size() * BYTES_PER_REGION);
            for (Region region : regions) {
                if (region.converts()) {
                    tileBytes = Math.max(tileBytes, CONVERTED_TILE_BYTES);
                }
            }
        }

        public long tileBytes() {
            return tileBytes;
        }

        /** Its dims must be in target order. */
        public void add(Walk walk) {
            walks.add(walk);
        }

        /** Takes a walk whose dims are in target order only up to {@code outer}, if the cache holds a slab of that dim. */
        public boolean addTransposed(Walk walk, int outer) {
            if (outer < 0 || walk.nest.dim(outer).target() > MAX_PREFETCHED_BYTES) {
                return false;
            }
            walks.add(walk.bySlabsOf(outer));
            tileBytes = Math.max(tileBytes, walk.nest.dim(outer).target());
            transposes = true;
            return true;
        }

        /** One band or, if there is nothing to interleave, the walks as they are. */
        public List<? extends Sweep> sweeps() {
            if (walks.size() < 2) {
                return walks;
            }
            Band band = new Band(walks, tileBytes, transposes || walks.size() >= MIN_SCATTERED);
            return band.span > tileBytes ? List.of(band) : walks;
        }
    }

    @Override
    public long cost() {
        return cost;
    }

    @Override
    public void run(Task task, long from, long to) {
        long first = cut(from);
        long end = cut(to);
        Cursor[] cursors = new Cursor[walks.size()];
        for (int i = 0; i < cursors.length; i++) {
            Walk walk = walks.get(i);
            cursors[i] = new Cursor(walk, task, walk.slabsBefore(first), walk.slabsBefore(end));
        }
        long origin = task.offset(target);
        for (long at = first; at < end; at += tileBytes) {
            if (prefetches) {
                task.prefetch(task.memory(target), origin + at, Math.min(tileBytes, end - at));
            }
            for (Cursor cursor : cursors) {
                cursor.advanceTo(origin + at + tileBytes);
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
