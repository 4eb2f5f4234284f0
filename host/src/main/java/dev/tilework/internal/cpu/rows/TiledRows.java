package dev.tilework.internal.cpu.rows;

import dev.tilework.internal.cpu.loop.LoopNest;
import dev.tilework.internal.cpu.loop.ParallelLoop;
import dev.tilework.internal.cpu.loop.Recording;
import dev.tilework.internal.cpu.loop.Task;
import java.util.List;
import java.util.stream.Stream;

/**
 * Writes rows tile by tile, calling each {@link ColumnBlock} of the row on each of the {@link Tiler}'s tiles.
 *
 * @param parts the loop nests of the regions that the blocks write
 * @param down the dim of a block's outer loop, or -1 for none; {@code along} is that of its inner one
 * @param lookahead null if the processor can follow the order in which the source is read
 */
record TiledRows(
        Tiler tiles,
        List<LoopNest> parts,
        int down,
        int along,
        List<ColumnBlock> blocks,
        Lookahead lookahead,
        long cost)
        implements ParallelLoop {
    static TiledRows of(Tiler tiles, List<LoopNest> parts, int down, int along, List<ColumnBlock> blocks) {
        boolean jumps = tiles.nest().dim(along).source() < 0 || tiles.nest().closerInSource() > tiles.split();
        Lookahead lookahead = parts.size() == 1 && jumps ? Lookahead.of(parts.getFirst(), tiles.split()) : null;
        long cost = parts.stream().mapToLong(LoopNest::cost).sum();
        return new TiledRows(tiles, parts, down, along, blocks, lookahead, cost);
    }

    @Override
    public void run(Task task, long from, long to) {
        run(task, from, to, null);
    }

    @Override
    public void record(Task task, Recording recording) {
        run(task, 0, cost, recording);
    }

    /** With a recording, the blocks add their calls to it and write nothing. */
    private void run(Task task, long from, long to, Recording recording) {
        LoopNest nest = tiles.nest();
        int split = tiles.split();
        long[] index = new long[nest.dims().length];
        for (long slice = cut(from), end = cut(to), count; slice < end; slice += count) {
            nest.place(index, 0, split + 1, slice);
            count = end - slice < 2 * tiles.step() ? end - slice : tiles.step();
            count = Math.min(count, nest.dim(split).extent() - index[split]);
            if (lookahead != null) {
                lookahead.read(task, index, count);
            }
            tile(task, index, split, count, recording);
        }
    }

    /**
     * Tasks meet at a multiple of 64 short slices, which splits neither a byte nor an iteration of an unrolled loop.
     */
    private long cut(long part) {
        long slices = tiles.nest().sizeUnder(-1) / tiles.nest().sizeUnder(tiles.split());
        long each = cost / slices;
        return part == cost
                ? slices
                : (part / each) & (tiles.split() == tiles.nest().last() && each < 64 ? -64 : -1);
    }

    /**
     * Loops over the dims from {@code dim} on, except the two that the blocks loop over themselves, and calls the
     * blocks.
     */
    private void tile(Task task, long[] index, int dim, long count, Recording recording) {
        if (dim == index.length) {
            for (int i = 0; i < blocks.size(); i++) {
                if (recording == null) {
                    blocks.get(i).move(task, index, extent(down, count), extent(along, count));
                } else {
                    blocks.get(i).record(task, index.clone(), extent(down, count), extent(along, count), recording);
                }
            }
            return;
        }
        long first = index[dim];
        long end = first + (dim == down || dim == along ? 1 : extent(dim, count));
        for (; index[dim] < end; index[dim]++) {
            tile(task, index, dim + 1, count, recording);
        }
        index[dim] = first;
    }

    private long extent(int dim, long count) {
        return dim == tiles.split() ? count : tiles.nest().dim(dim).extent();
    }

    @Override
    public Stream<Stretch> written(long from, long to) {
        return parts.stream().flatMap(part -> {
            long pieces = part.sizeUnder(tiles.split()) / part.piece();
            return part.written(cut(from) * pieces, cut(to) * pieces);
        });
    }

    @Override
    public Stream<String> routines() {
        return blocks.stream().map(ColumnBlock::routine);
    }
}
