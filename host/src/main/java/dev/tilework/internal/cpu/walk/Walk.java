package dev.tilework.internal.cpu.walk;

import dev.tilework.internal.move.Convert;
import dev.tilework.internal.move.Region;
import java.lang.foreign.MemorySegment;
import java.util.stream.LongStream;
import java.util.stream.Stream;

/**
 * Takes a mover through one nest, tile by tile. A slab is what lies under one index of the split dim, and a tile is some
 * adjacent slabs.
 */
public final class Walk implements Sweep {
    /** A converted element costs about as much as copying this many bytes. */
    private static final int COST_OF_CONVERTING = 8;

    final Nest nest;
    final int split;
    private final long step;
    private final int down;
    private final int along;
    private final Mover mover;
    private final long slabs;
    private final long slabCost;

    /** Whether the mover takes all of a tile in one call. */
    private final boolean flat;

    /** A tile has {@code step} slabs. The mover's rows are dim {@code down}, or -1 for none, and its columns dim {@code along}. */
    public Walk(Nest nest, int split, long step, int down, int along, Mover mover) {
        this.nest = nest;
        this.split = split;
        this.step = step;
        this.down = down;
        this.along = along;
        this.mover = mover;
        long count = 1;
        for (int dim = 0; dim <= split; dim++) {
            count *= nest.dim(dim).extent();
        }
        slabs = count;
        boolean converts = nest.region().convert() instanceof Convert.Steps;
        slabCost = converts ? nest.sizeUnder(split) / nest.piece() * COST_OF_CONVERTING : nest.sizeUnder(split);
        flat = nest.last() - split == (down < 0 ? 0 : 1);
    }

    /** For a mover that takes the last two dims, and cuts them into tiles by itself. */
    public static Walk ofPlanes(Nest nest, Mover mover) {
        return new Walk(nest, nest.last() - 1, Integer.MAX_VALUE / 64, nest.last() - 1, nest.last(), mover);
    }

    /** The same work in tiles of one slab of an outer dim. */
    Walk bySlabsOf(int dim) {
        return new Walk(nest, dim, 1, down, along, mover);
    }

    @Override
    public long cost() {
        return slabs * slabCost;
    }

    @Override
    public void run(Task task, long from, long to) {
        if (split == 0 && slabs <= step && to - from == cost()) {
            Region region = nest.region();
            tile(
                    task,
                    source(task),
                    nest.sourceStart(task),
                    task.memory(region.target()),
                    nest.targetStart(task),
                    region.firstEntry(),
                    slabs);
            return;
        }
        Cursor cursor = new Cursor(this, task, cut(from), cut(to));
        while (cursor.hasMore()) {
            cursor.advance(step);
        }
    }

    /** Slabs of single elements are cut at multiples of 64, which splits no byte. */
    private long cut(long cost) {
        return cost == cost() ? slabs : (cost / slabCost) & (split == nest.last() ? -64 : -1);
    }

    /** How many slabs start before a position, counted from the target's first element. The dims must be in target order. */
    long slabsBefore(long position) {
        long rest = position - nest.targetOffset() - 1;
        if (rest < 0) {
            return 0;
        }
        long index = 0;
        for (int i = 0; i <= split; i++) {
            Dim dim = nest.dim(i);
            long at = Math.min(rest / dim.target(), dim.extent() - 1);
            index = index * dim.extent() + at;
            rest -= at * dim.target();
        }
        return index + 1;
    }

    MemorySegment source(Task task) {
        Region region = nest.region();
        return region.isFill() ? task.scratch().pattern(region.fill()) : task.memory(region.source());
    }

    void tile(Task task, MemorySegment source, long from, MemorySegment target, long to, long entry, long count) {
        if (flat) {
            mover.move(task, source, from, target, to, entry, extent(down, count), extent(along, count));
        } else {
            planes(task, source, from, target, to, entry, count, split);
        }
    }

    /** Visits each index of the tile's dims that the mover does not take. */
    private void planes(
            Task task,
            MemorySegment source,
            long from,
            MemorySegment target,
            long to,
            long entry,
            long count,
            int first) {
        int index = nextOwn(first);
        boolean innermost = nextOwn(index + 1) > nest.last();
        Dim dim = nest.dim(index);
        long rows = extent(down, count);
        long columns = extent(along, count);
        for (long left = extent(index, count);
                left > 0;
                left--, from += dim.source(), to += dim.target(), entry += dim.entry()) {
            if (innermost) {
                mover.move(task, source, from, target, to, entry, rows, columns);
            } else {
                planes(task, source, from, target, to, entry, count, index + 1);
            }
        }
    }

    private int nextOwn(int dim) {
        while (dim == down || dim == along) {
            dim++;
        }
        return dim;
    }

    private long extent(int dim, long count) {
        return dim == split ? count : nest.dim(dim).extent();
    }

    @Override
    public Stream<Stretch> written(long from, long to) {
        return slabsWritten(cut(from), cut(to));
    }

    Stream<Stretch> slabsWritten(long first, long end) {
        long pieces = nest.sizeUnder(split) / nest.piece();
        return LongStream.range(first * pieces, end * pieces).mapToObj(piece -> {
            long offset = nest.targetOffset();
            long rest = piece;
            for (int dim = nest.last(); dim >= 0; rest /= nest.dim(dim--).extent()) {
                offset += rest % nest.dim(dim).extent() * nest.dim(dim).target();
            }
            return new Stretch(offset, nest.piece());
        });
    }

    @Override
    public Stream<String> movers() {
        return Stream.of(mover.name());
    }
}
