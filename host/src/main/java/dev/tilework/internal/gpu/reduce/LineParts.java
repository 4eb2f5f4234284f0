package dev.tilework.internal.gpu.reduce;

import static java.lang.Math.ceilDiv;

import dev.tilework.internal.backend.Plan;
import dev.tilework.internal.backend.Template;
import dev.tilework.internal.gpu.common.GpuPolicy;
import dev.tilework.internal.gpu.common.GpuTiling;
import dev.tilework.internal.gpu.common.Kernel;
import dev.tilework.internal.gpu.convert.Programs;
import dev.tilework.internal.move.IndexedDim;
import dev.tilework.internal.move.Reduce;
import java.util.Comparator;
import java.util.List;

/**
 * The tiling of a reduction. A line is the elements along the reduced axis at one index of the others. Each is cut into
 * parts, and a thread takes one part.
 *
 * @param along whether adjacent threads take the parts of one line, and not the same part of adjacent lines
 * @param lines the reduction's dims, with the one that is closest in the source last
 */
public record LineParts(Reduce reduce, Programs programs, List<IndexedDim> lines, int parts, boolean along)
        implements GpuTiling {
    /** With this many lines in a block, a warp that reads across them reads a whole sector of floats. */
    private static final int MIN_ADJACENT_LINES = 8;

    private static final int TALLY_BYTES = 16;

    public static Plan<GpuTiling> plan(Reduce reduce, GpuPolicy policy) {
        Programs programs = new Programs(reduce);
        List<IndexedDim> lines = reduce.lines().stream()
                .sorted(Comparator.comparingLong(dim -> -Math.abs(dim.step().source())))
                .toList();
        long count = IndexedDim.count(lines);
        boolean along = lines.isEmpty()
                || Math.abs(reduce.axis().step().source())
                        < Math.abs(lines.getLast().step().source());
        int parts = reduce.parts();
        if (!isOrdered(reduce)) {
            // Take enough parts to fill the device, and a whole warp if threads go along a line. Each part must still
            // have a batch.
            long filling = ceilDiv((long) policy.multiprocessors() * policy.residentThreads() / 4, count);
            long wanted = Math.min(
                    Math.max(filling, along ? Kernel.WARP : 1),
                    ceilDiv(reduce.axis().extent(), programs.batch()));
            long most = along ? Kernel.THREADS : Kernel.THREADS / Math.min(MIN_ADJACENT_LINES, count);
            parts = (int) Long.highestOneBit(Math.clamp(2 * wanted - 1, 1, most));
        }
        return new Plan<>(
                Template.REDUCE,
                new LineParts(reduce, programs, lines, parts, along),
                ceilDiv(count, Kernel.THREADS / parts),
                Kernel.THREADS,
                Kernel.THREADS * TALLY_BYTES);
    }

    /** Whether the parts must be those that the CPU uses: a sum's bits depend on them, and so does the order of a scan. */
    private static boolean isOrdered(Reduce reduce) {
        return reduce.kind() == Reduce.Kind.MEAN || reduce.kind().keepsAxis();
    }

    /** Whether all lanes of a warp have the same part and the same line of the mask, so that each can read one of its elements for all. */
    public boolean sharesMask() {
        return !along
                && Kernel.THREADS / parts >= Kernel.WARP
                && lines.getLast().step().index() == 0
                && lines.getLast().extent() % Kernel.WARP == 0;
    }

    @Override
    public String routine() {
        boolean plain = reduce.reading().isEmpty()
                && reduce.writing().isEmpty()
                && reduce.working().bits() == Integer.SIZE;
        if (!plain) {
            return "reduce_" + programs.wordBits();
        }
        return switch (reduce.kind()) {
            case MEAN -> "reduce_mean";
            case ARGMAX -> "reduce_argmax";
            case NORMALIZE -> "reduce_normalize";
            case MAX, FIRST, LAST -> "reduce_plain";
            case NUMBER -> throw new IllegalStateException("positions are numbered from bools");
        };
    }

    @Override
    public String toString() {
        return IndexedDim.count(lines) + " lines in " + parts + (parts == 1 ? " part" : " parts");
    }
}
