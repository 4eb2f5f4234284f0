package dev.tilework.internal.cpu.lookup;

import dev.tilework.internal.cpu.jit.Copier;
import dev.tilework.internal.cpu.jit.Dim;
import dev.tilework.internal.cpu.jit.Scatter;
import dev.tilework.internal.cpu.tile.Passes;
import dev.tilework.internal.cpu.tile.Tile;
import dev.tilework.internal.cpu.walk.Nest;
import dev.tilework.internal.cpu.walk.Plane;
import dev.tilework.internal.cpu.walk.Sweep;
import dev.tilework.internal.cpu.walk.Task;
import dev.tilework.internal.move.Fit;
import dev.tilework.internal.move.IndexedDim;
import dev.tilework.internal.move.Lookup;
import dev.tilework.internal.move.Offsets;
import dev.tilework.internal.move.Region;
import dev.tilework.internal.move.Source;
import dev.tilework.internal.number.Fill;
import java.lang.foreign.MemorySegment;
import java.util.List;
import java.util.function.Predicate;
import java.util.stream.Stream;

/**
 * The values or the mask of a batch whose items lie between offsets. For a tile of items it lists the spans of data, and then those of
 * padding, and copies each list in one loop.
 */
public final class SpanWriter implements Sweep {
    /** So many bytes of items are still in the first-level cache when their padding is written. */
    private static final int TILE_BYTES = 16 << 10;

    private final Region region;
    private final Source.Indexed source;
    private final Lookup.Spans spans;
    private final IndexReader reader;
    private final Offsets start;
    private final IndexedDim items;
    private final IndexedDim columns;
    private final List<IndexedDim> outer;
    private final Passes passes;

    /** The bytes of an element in the target, and those from one position of an item to the next. */
    private final long size;

    private final long pitch;

    /** Whether an item's elements follow each other in the target. */
    private final boolean dense;

    public SpanWriter(Region region, Source.Indexed source, Lookup.Spans spans) {
        this.region = region;
        this.source = source;
        this.spans = spans;
        reader = new IndexReader(region, source);
        outer = IndexedDim.of(region);
        IndexedDim positions = takeFirst(dim -> dim.step().position() != 0);
        items = takeFirst(dim -> dim.step().index() != 0);
        columns = outer.isEmpty() ? IndexedDim.ONE : outer.removeLast();
        // A flipped target is walked backward, so that positions count up.
        Offsets first = Offsets.startOf(region);
        start = first.plus(positions.step(), first.position());
        size = region.targetBytes(1);
        pitch = size * positions.step().target() * positions.step().position();
        passes = region.steps().isEmpty() ? null : new Passes(region.steps());
        dense = (positions.extent() == 1 || pitch == columns.extent() * size)
                && (columns.extent() == 1 || columns.step().target() == 1);
    }

    private IndexedDim takeFirst(Predicate<IndexedDim> test) {
        IndexedDim found = outer.stream().filter(test).findFirst().orElse(IndexedDim.ONE);
        outer.remove(found);
        return found;
    }

    @Override
    public long cost() {
        return passes == null ? region.size() * size : region.size() * Nest.CONVERSION_COST;
    }

    private long cut(long part) {
        return part / (cost() / (IndexedDim.count(outer) * items.extent()));
    }

    private Offsets corner(long item) {
        return IndexedDim.place(start, outer, item / items.extent()).plus(items.step(), item % items.extent());
    }

    @Override
    public void run(Task task, long from, long to) {
        Lists lists = Lists.of(task);
        long height = Math.clamp(TILE_BYTES / (spans.fit().length() * columns.extent() * size), 1, Lists.ROWS);
        for (long item = cut(from), end = cut(to), count; item < end; item += count) {
            count = Math.min(Math.min(end - item, height), items.extent() - item % items.extent());
            Offsets at = corner(item);
            long next = spans.indices().layout().strides()[0];
            reader.readIndices(task, at.index(), items.step().index(), (int) count, lists.indexMemory);
            reader.readIndices(task, at.index() + next, items.step().index(), (int) count, lists.endMemory);
            long target = task.offset(region.target()) + at.target() * size;
            int listed = listData(lists, target, (int) count);
            if (spans.one() == null) {
                writeData(task, lists, at, listed);
            } else {
                fill(task, lists, spans.one(), listed);
            }
            fill(task, lists, source.gap().in(task.arguments()), listPadding(lists, target, (int) count));
        }
    }

    /** Lists each span's first row of the values, its byte in the target and its count of rows. Returns how many there are. */
    private int listData(Lists lists, long target, int count) {
        Fit fit = spans.fit();
        int listed = 0;
        for (int item = 0; item < count; item++) {
            long own = lists.ends[item] - lists.indices[item];
            long first = fit.first(own);
            long at = target + item * items.step().target() * size + fit.before(own) * pitch;
            listed = add(lists, listed, lists.indices[item], at, first);
            if (own > fit.length()) {
                listed = add(
                        lists,
                        listed,
                        lists.ends[item] - (fit.length() - first),
                        at + first * pitch,
                        fit.length() - first);
            }
        }
        return listed;
    }

    private int listPadding(Lists lists, long target, int count) {
        Fit fit = spans.fit();
        int listed = 0;
        for (int item = 0; item < count; item++) {
            long own = lists.ends[item] - lists.indices[item];
            long end = fit.before(own) + fit.kept(own);
            long at = target + item * items.step().target() * size;
            listed = add(lists, listed, 0, at, fit.before(own));
            listed = add(lists, listed, 0, at + end * pitch, fit.length() - end);
        }
        return listed;
    }

    private static int add(Lists lists, int listed, long from, long to, long length) {
        lists.from[listed] = from;
        lists.to[listed] = to;
        lists.lengths[listed] = length;
        return length > 0 ? listed + 1 : listed;
    }

    private void fill(Task task, Lists lists, Fill value, int count) {
        MemorySegment pattern = task.scratch().pattern(value);
        MemorySegment target = task.memory(region.target());
        long rowBytes = columns.extent() * size;
        if (dense && spans.fit().length() * rowBytes <= Copier.PATTERN_BYTES) {
            scale(lists.lengths, 0, rowBytes, count);
            Scatter.copy(pattern, Lists.ZEROS, target, lists.to, lists.lengths, count);
            return;
        }
        for (int i = 0; i < count; i++) {
            if (dense) {
                Copier.fill(pattern, target, lists.to[i], lists.lengths[i] * rowBytes);
            } else {
                Dim along = new Dim(columns.extent(), 0, columns.step().target() * size);
                Copier.copy(pattern, 0, target, lists.to[i], size, new Dim(lists.lengths[i], 0, pitch), along);
            }
        }
    }

    private static void scale(long[] values, long base, long factor, int count) {
        for (int i = 0; i < count; i++) {
            values[i] = base + values[i] * factor;
        }
    }

    private void writeData(Task task, Lists lists, Offsets at, int count) {
        MemorySegment values = task.memory(source.operand());
        MemorySegment target = task.memory(region.target());
        long read = source.type().wholeBytes();
        boolean halves = source.type().bits() < Byte.SIZE;
        long origin = task.offset(source.operand()) * (halves ? 2 : 1) + at.source() * read;
        boolean inRuns = dense
                && !halves
                && spans.stride() == columns.extent()
                && (columns.extent() == 1 || columns.step().source() == 1);
        if (inRuns && passes == null) {
            scale(lists.from, origin, spans.stride() * read, count);
            scale(lists.lengths, 0, columns.extent() * size, count);
            Scatter.copy(values, lists.from, target, lists.to, lists.lengths, count);
        } else if (inRuns && spans.entryStride() == 0 && spans.fit().length() * columns.extent() <= passes.elements()) {
            scale(lists.from, origin, spans.stride() * read, count);
            convertTogether(task, lists, at.entry(), count);
        } else {
            Plane plane = new Plane(task, passes, size, false, values, target);
            Dim along = new Dim(
                    columns.extent(),
                    columns.step().source() * read,
                    columns.step().target() * size,
                    columns.step().entry());
            for (int i = 0; i < count; i++) {
                Dim down = new Dim(lists.lengths[i], spans.stride() * read, pitch, spans.entryStride());
                long entry = at.entry() + lists.from[i] * spans.entryStride();
                plane.move(origin + lists.from[i] * down.source(), lists.to[i], entry, down, along);
            }
        }
    }

    /** As many spans as fit share a tile, and so the passes' start. */
    private void convertTogether(Task task, Lists lists, long entry, int count) {
        Tile tile = task.scratch().tile();
        long readBytes = columns.extent() * source.type().wholeBytes();
        for (int left = count, taken; left > 0; left -= taken) {
            long held = 0;
            for (taken = 0;
                    taken < left && (held + lists.lengths[taken]) * columns.extent() <= passes.elements();
                    taken++) {
                lists.staged[taken] = held * readBytes;
                held += lists.lengths[taken];
                lists.lengths[taken] *= readBytes;
            }
            Scatter.copy(
                    task.memory(source.operand()),
                    lists.from,
                    passes.input(tile, source.type()),
                    lists.staged,
                    lists.lengths,
                    taken);
            tile.shape((int) held, (int) columns.extent());
            tile.entries(entry, 0, columns.step().entry());
            MemorySegment results = passes.run(
                    tile, task.arguments(), true, passes.steps().getLast().to());
            int shift = Long.numberOfTrailingZeros(source.type().wholeBytes());
            for (int i = 0; i < taken; i++) {
                lists.staged[i] = (lists.staged[i] >> shift) * size;
                lists.lengths[i] = (lists.lengths[i] >> shift) * size;
            }
            Scatter.copy(results, lists.staged, task.memory(region.target()), lists.to, lists.lengths, taken);
            for (long[] list : List.of(lists.from, lists.to, lists.lengths)) {
                System.arraycopy(list, taken, list, 0, left - taken);
            }
        }
    }

    @Override
    public Stream<String> routines() {
        return Stream.of("SpanWriter");
    }
}
