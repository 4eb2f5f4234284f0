package dev.tilework.internal.cpu.rows;

import dev.tilework.internal.cpu.walk.Nest;
import dev.tilework.internal.cpu.walk.Sweep;
import dev.tilework.internal.cpu.walk.Task;
import java.util.List;
import java.util.stream.Stream;

/**
 * Takes the sections of a row through their outer dims, tile by tile. A slab is what lies under one index of the split dim, and a tile is some
 * adjacent slabs.
 */
final class Walk implements Sweep {
    private final Nest nest;
    private final int split;

    /** What the sections write. Their outer dims are the nest's. */
    private final List<Nest> parts;

    private final long step;
    private final int down;
    private final int along;
    private final List<Section> sections;

    /** Null if the processor can follow the order in which the source is read. */
    private final Lookahead lookahead;

    private final long slabs;
    private final long slabCost;

    /** A section's outer loop is over dim {@code down}, or -1 for none, and its inner one over dim {@code along}. */
    Walk(Tiler tiles, List<Nest> parts, int down, int along, List<Section> sections) {
        nest = tiles.nest();
        split = tiles.split();
        step = tiles.step();
        this.parts = parts;
        this.down = down;
        this.along = along;
        this.sections = sections;
        boolean jumps = nest.dim(along).source() < 0 || nest.closerInSource() > split;
        lookahead = parts.size() == 1 && jumps ? Lookahead.of(parts.getFirst(), split) : null;
        slabs = nest.sizeUnder(-1) / nest.sizeUnder(split);
        long cost = 0;
        for (Nest part : parts) {
            cost += part.cost();
        }
        slabCost = cost / slabs;
    }

    @Override
    public long cost() {
        return slabs * slabCost;
    }

    @Override
    public void run(Task task, long from, long to) {
        long[] index = new long[nest.dims().length];
        for (long slab = cut(from), end = cut(to), count; slab < end; slab += count) {
            nest.place(index, 0, split + 1, slab);
            count = Math.min(
                    end - slab < 2 * step ? end - slab : step, nest.dim(split).extent() - index[split]);
            if (lookahead != null) {
                lookahead.read(task, index, count);
            }
            tile(task, index, split, count);
        }
    }

    /** Short slabs are cut at multiples of 64, which splits no byte and no turn of a loop. */
    private long cut(long cost) {
        return cost == cost() ? slabs : (cost / slabCost) & (split == nest.last() && slabCost < 64 ? -64 : -1);
    }

    /** Calls the sections for each index of the dims that they do not take, from {@code dim} on. */
    private void tile(Task task, long[] index, int dim, long count) {
        if (dim == index.length) {
            for (int i = 0; i < sections.size(); i++) {
                sections.get(i).move(task, index, extent(down, count), extent(along, count));
            }
            return;
        }
        long first = index[dim];
        long end = first + (dim == down || dim == along ? 1 : extent(dim, count));
        for (; index[dim] < end; index[dim]++) {
            tile(task, index, dim + 1, count);
        }
        index[dim] = first;
    }

    private long extent(int dim, long count) {
        return dim == split ? count : nest.dim(dim).extent();
    }

    @Override
    public Stream<Stretch> written(long from, long to) {
        return parts.stream().flatMap(part -> {
            long pieces = part.sizeUnder(split) / part.piece();
            return part.written(cut(from) * pieces, cut(to) * pieces);
        });
    }

    @Override
    public Stream<String> movers() {
        return sections.stream().map(Section::routine);
    }
}
