package dev.tilework.internal.cpu.reduce;

import dev.tilework.internal.cpu.loop.ParallelLoop;
import dev.tilework.internal.cpu.loop.Task;
import dev.tilework.internal.move.IndexedDim;
import dev.tilework.internal.move.Offsets;
import dev.tilework.internal.move.Reduce;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.stream.Stream;

/**
 * Shares the lines of a reduction among tasks. Where the source's stride is smaller across the lines than along them,
 * it takes them in blocks, and each loop runs across a block at one position. Otherwise each loop runs along one line.
 */
public final class Reducer implements ParallelLoop {
    /** A shorter loop spends its time starting, so the other direction is taken, even at a stride. */
    private static final int SHORT_LOOP = 32;

    private final Reduce reduce;
    private final LineAccess.Chains chains;
    private final List<IndexedDim> outer;

    /** The dim of a block's lines, or null if lines are taken one by one. */
    private final IndexedDim across;

    private final long lineCost;

    public Reducer(Reduce reduce) {
        this.reduce = reduce;
        chains = LineAccess.Chains.of(reduce);
        outer = new ArrayList<>(reduce.lines());
        IndexedDim axis = reduce.axis();
        // A block's lines share their mask.
        IndexedDim closest = outer.stream()
                .filter(dim -> dim.step().index() == 0)
                .min(Comparator.comparingLong(Reducer::distance))
                .orElse(IndexedDim.ONE);
        boolean gains = Math.min(axis.extent(), closest.extent()) < SHORT_LOOP
                ? closest.extent() > axis.extent()
                : distance(closest) < distance(axis);
        boolean blocks = reduce.mask() != null
                || (gains && reduce.kind() != Reduce.Kind.NUMBER && axis.extent() <= Integer.MAX_VALUE);
        across = blocks ? closest : null;
        outer.remove(across);
        lineCost = Math.max(axis.extent(), 1) * reduce.working().wholeBytes();
    }

    private static long distance(IndexedDim dim) {
        return dim.extent() < SHORT_LOOP
                ? Long.MAX_VALUE - dim.extent()
                : Math.abs(dim.step().source());
    }

    @Override
    public long cost() {
        return IndexedDim.count(reduce.lines()) * lineCost;
    }

    @Override
    public void run(Task task, long from, long to) {
        LineAccess lines = new LineAccess(task, reduce, chains);
        long width = across == null ? 1 : across.extent();
        for (long line = cut(from, width), end = cut(to, width), count; line < end; line += count) {
            Offsets at = IndexedDim.place(reduce.start(), outer, line / width);
            count = Math.min(Math.min(end - line, LineAccess.LENGTH), width - line % width);
            if (across == null) {
                along(lines, at);
            } else {
                across(lines, at.plus(across.step(), line % width), (int) count);
            }
        }
    }

    /** Tasks meet at a multiple of 256 lines, so that the cut leaves no short loop. */
    private long cut(long part, long width) {
        long line = part / lineCost;
        return line - line % width % (8 * SHORT_LOOP);
    }

    private void across(LineAccess lines, Offsets at, int count) {
        switch (reduce.kind()) {
            case MEAN -> Means.across(lines, at, across, count);
            case MAX, ARGMAX -> Maxima.across(lines, at, across, count);
            case NORMALIZE -> Norms.across(lines, at, across, count);
            case FIRST, LAST -> takeEnd(lines, at, count);
            case NUMBER -> throw new IllegalStateException("positions are numbered along their lines");
        }
    }

    private void along(LineAccess lines, Offsets at) {
        switch (reduce.kind()) {
            case MAX, ARGMAX -> Maxima.along(lines, at);
            case NORMALIZE -> Norms.along(lines, at);
            case NUMBER -> number(lines, at);
            case MEAN, FIRST, LAST -> throw new IllegalStateException("lines with a mask are taken in blocks");
        }
    }

    private void takeEnd(LineAccess lines, Offsets at, int count) {
        long length = reduce.axis().extent();
        Arrays.fill(lines.buffers.longs, 0, count, 0);
        for (long i = 0; i < length; i++) {
            long position = reduce.kind() == Reduce.Kind.FIRST ? i : length - 1 - i;
            if (lines.counts(at, position)) {
                lines.read(at, position, across, count, lines.buffers.longMemory);
                break;
            }
        }
        lines.write(lines.buffers.longMemory, at, 0, across, count);
    }

    private void number(LineAccess lines, Offsets at) {
        LineAccess.LineBuffers buffers = lines.buffers;
        long next = 0;
        for (long position = 0; position < reduce.axis().extent(); position += LineAccess.LENGTH) {
            int count = lines.tileLengthAt(position);
            lines.read(at, position, reduce.axis(), count, buffers.flagMemory);
            for (int i = 0; i < count; i++) {
                buffers.results[i] = buffers.flags[i] == 0 ? 0 : next++;
            }
            lines.write(buffers.resultMemory, at, position, reduce.axis(), count);
        }
    }

    @Override
    public Stream<String> routines() {
        return Stream.of(across == null ? "AlongLines" : "AcrossLines");
    }
}
