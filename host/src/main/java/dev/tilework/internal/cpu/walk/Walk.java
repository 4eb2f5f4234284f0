package dev.tilework.internal.cpu.walk;

import dev.tilework.internal.move.Region;
import java.lang.foreign.MemorySegment;
import java.util.stream.LongStream;
import java.util.stream.Stream;

/**
 * Takes a mover through one nest, tile by tile. A slab is what lies under one index of the split dim, and a tile is some
 * adjacent slabs.
 */
public final class Walk implements Sweep {
    /** The last few pixels of a row move one by one, so a mover of pixels gains nothing on shorter rows. */
    public static final int MIN_PIXELS = 48;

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

    /** The dims of a tile that the mover does not take. */
    private final int[] others;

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
        boolean converts = nest.region().converts();
        slabCost = converts
                ? nest.sizeUnder(split) / Math.max(nest.region().targetBits() / 8, 1) * COST_OF_CONVERTING
                : nest.sizeUnder(split);
        others = new int[nest.last() - split - (down < 0 ? 0 : 1)];
        for (int dim = split, i = 0; i < others.length; dim++) {
            if (dim != down && dim != along) {
                others[i++] = dim;
            }
        }
    }

    /** For a mover that takes the last two dims, and cuts them into tiles by itself. */
    public static Walk ofPlanes(Nest nest, Mover mover) {
        return new Walk(nest, nest.last() - 1, Integer.MAX_VALUE, nest.last() - 1, nest.last(), mover);
    }

    /** For a mover that loops over pixels and channels, the last two dims. The JIT compiles a loop best if it is called often. */
    public static Walk ofPixels(Nest nest, Mover mover) {
        long pixels = Tiler.TILE_BYTES / Long.highestOneBit(nest.sizeUnder(nest.last() - 1));
        return new Walk(nest, nest.last() - 1, pixels, nest.last() - 1, nest.last(), mover);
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
        return region.isFill() ? task.pattern(region.fill()) : task.memory(region.operand());
    }

    /** Calls the mover for each index of the tile's other dims. It is one method, too long for the JIT to inline with a mover in it. */
    void tile(Task task, MemorySegment source, long from, MemorySegment target, long to, long entry, long count) {
        long rows = extent(down, count);
        long columns = extent(along, count);
        int last = others.length - 1;
        Dim inner = last < 0 ? Dim.ONE : nest.dim(others[last]);
        long calls = last < 0 ? 1 : extent(others[last], count);
        long rounds = 1;
        for (int i = 0; i < last; i++) {
            rounds *= extent(others[i], count);
        }
        for (long round = 0; round < rounds; round++) {
            long in = from;
            long out = to;
            long scale = entry;
            long rest = round;
            for (int i = last - 1; i >= 0; i--) {
                Dim dim = nest.dim(others[i]);
                long above = i == 0 ? 0 : rest / dim.extent();
                long index = rest - above * dim.extent();
                in += index * dim.source();
                out += index * dim.target();
                scale += index * dim.entry();
                rest = above;
            }
            for (long call = 0; call < calls; call++) {
                mover.move(
                        task,
                        source,
                        in + call * inner.source(),
                        target,
                        out + call * inner.target(),
                        scale + call * inner.entry(),
                        rows,
                        columns);
            }
        }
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
