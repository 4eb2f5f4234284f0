package dev.tilework.internal.cpu.rows;

import dev.tilework.internal.cpu.walk.Dim;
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
    final Nest nest;
    final int split;

    /** What the sections write. Their outer dims are the nest's. */
    final List<Nest> parts;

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
        new Cursor(task, cut(from), cut(to)).advanceTo(Long.MAX_VALUE);
    }

    /** Slabs of single elements are cut at multiples of 64, which splits no byte. */
    private long cut(long cost) {
        return cost == cost() ? slabs : (cost / slabCost) & (split == nest.last() && slabCost < 64 ? -64 : -1);
    }

    /** How many slabs start before a position, counted from the target's first element. The dims must be in target order. */
    long slabsBefore(long position) {
        long rest = position - nest.to() - 1;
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

    /** One task's place in a range of the slabs. */
    final class Cursor {
        private final Task task;
        private final long[] index = new long[nest.dims().length];
        private long left;

        Cursor(Task task, long first, long end) {
            this.task = task;
            left = end - first;
            index[split] = first;
            carry();
        }

        private void carry() {
            for (int dim = split; dim > 0 && index[dim] >= nest.dim(dim).extent(); dim--) {
                index[dim - 1] += index[dim] / nest.dim(dim).extent();
                index[dim] %= nest.dim(dim).extent();
            }
        }

        /** Writes the slabs that start before a position in the target's memory. */
        void advanceTo(long position) {
            Dim dim = nest.dim(split);
            for (long to = nest.to(task, index); left > 0 && to < position; to = nest.to(task, index)) {
                long most = position == Long.MAX_VALUE ? step : (position - to - 1) / dim.target() + 1;
                long count = Math.min(Math.min(left, dim.extent() - index[split]), most);
                if (lookahead != null) {
                    lookahead.read(task, index, count);
                }
                tile(split, count);
                left -= count;
                index[split] += count;
                carry();
            }
        }

        /** Calls the sections for each index of the dims that they do not take, from {@code dim} on. */
        private void tile(int dim, long count) {
            if (dim == index.length) {
                for (int i = 0; i < sections.size(); i++) {
                    sections.get(i).move(task, index, extent(down, count), extent(along, count));
                }
                return;
            }
            long first = index[dim];
            long end = first + (dim == down || dim == along ? 1 : extent(dim, count));
            for (; index[dim] < end; index[dim]++) {
                tile(dim + 1, count);
            }
            index[dim] = first;
        }

        private long extent(int dim, long count) {
            return dim == split ? count : nest.dim(dim).extent();
        }
    }

    @Override
    public Stream<Stretch> written(long from, long to) {
        return slabsWritten(cut(from), cut(to));
    }

    Stream<Stretch> slabsWritten(long first, long end) {
        return parts.stream().flatMap(part -> {
            long pieces = part.sizeUnder(split) / part.piece();
            return part.written(first * pieces, end * pieces);
        });
    }

    @Override
    public Stream<String> movers() {
        return sections.stream().map(Section::routine);
    }
}
