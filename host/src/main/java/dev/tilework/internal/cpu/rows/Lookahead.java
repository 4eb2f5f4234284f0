package dev.tilework.internal.cpu.rows;

import dev.tilework.internal.cpu.jit.Copier;
import dev.tilework.internal.cpu.loop.LoopNest;
import dev.tilework.internal.cpu.loop.Task;
import dev.tilework.internal.move.Dim;
import java.lang.foreign.MemorySegment;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;

/**
 * Prefetches a tile's source in order, before it is used in an order that the processor's prefetcher cannot follow.
 * Java has no prefetch instruction, so this copies a byte of each cache line. A slice is one index of the split dim.
 *
 * @param low the lowest offset that a slice reads, relative to its first piece
 * @param bytes the length of the nearly contiguous block of the source that starts there
 * @param blocks the dim along which a slice reads several such blocks
 */
record Lookahead(LoopNest nest, int split, long low, long bytes, Dim blocks) {
    private static final int LINE_BYTES = 64;

    /** More would leave the cache before it is used. */
    private static final int MAX_SLICE_BYTES = 256 << 10;

    /** Null unless the slices follow each other in the source, in dense blocks. */
    static Lookahead of(LoopNest nest, int split) {
        List<Dim> dims = new ArrayList<>(List.of(nest.dims()).subList(split + 1, nest.dims().length));
        dims.sort(Comparator.comparingLong(dim -> Math.abs(dim.source())));
        long low = 0;
        long bytes = nest.sourcePiece();
        while (!dims.isEmpty() && Math.abs(dims.getFirst().source()) <= 2 * bytes) {
            Dim dim = dims.removeFirst();
            low += Math.min(dim.source(), 0) * (dim.extent() - 1);
            bytes += Math.abs(dim.source()) * (dim.extent() - 1);
        }
        long stride = nest.dim(split).source();
        boolean dense = dims.size() <= 1
                && stride > 0
                && stride <= 2 * bytes
                && nest.region().sourceBits() >= 8;
        return dense && nest.sizeUnder(split) <= MAX_SLICE_BYTES
                ? new Lookahead(nest, split, low, bytes, dims.isEmpty() ? Dim.ONE : dims.getFirst())
                : null;
    }

    void read(Task task, long[] index, long slices) {
        int lines = (int) Math.ceilDiv((slices - 1) * nest.dim(split).source() + bytes, LINE_BYTES);
        MemorySegment unused = task.scratch().memory(Math.ceilDiv(lines, Long.BYTES));
        Dim each = new Dim(lines, LINE_BYTES, 1);
        for (long i = 0; i < blocks.extent(); i++) {
            Copier.copy(nest.source(task), nest.from(task, index) + low + i * blocks.source(), unused, 0, 1, each);
        }
    }
}
