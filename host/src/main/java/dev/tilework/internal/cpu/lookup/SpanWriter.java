package dev.tilework.internal.cpu.lookup;

import dev.tilework.internal.cpu.jit.Copier;
import dev.tilework.internal.cpu.jit.ListCopier;
import dev.tilework.internal.cpu.jit.PaddedRows;
import dev.tilework.internal.cpu.loop.LoopNest;
import dev.tilework.internal.cpu.loop.ParallelLoop;
import dev.tilework.internal.cpu.loop.StridedMover;
import dev.tilework.internal.cpu.loop.Task;
import dev.tilework.internal.cpu.tile.Passes;
import dev.tilework.internal.cpu.tile.Tile;
import dev.tilework.internal.move.Dim;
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
 * Writes the values or the mask of a padded batch whose items lie between offsets. For a tile of items it writes the
 * padding, then lists the spans of data and copies them in one loop.
 */
public final class SpanWriter implements ParallelLoop {
    /** So many bytes of items are still in the cache when their data follows their padding. */
    private static final int TILE_BYTES = 64 << 10;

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

    /** Whether an item is contiguous in the source as well as in the target. */
    private final boolean inRuns;

    private final long itemBytes;

    public SpanWriter(Region region, Source.Indexed source, Lookup.Spans spans) {
        this.region = region;
        this.source = source;
        this.spans = spans;
        reader = new IndexReader(region, source);
        outer = IndexedDim.of(region);
        IndexedDim positions = takeFirst(dim -> dim.step().position() != 0);
        items = takeFirst(dim -> dim.step().index() != 0);
        columns = outer.isEmpty() ? IndexedDim.ONE : outer.removeLast();
        // Start a flipped target at its far end, so that positions count up.
        Offsets first = Offsets.startOf(region);
        start = first.plus(positions.step(), first.position());
        size = region.targetBytes(1);
        pitch = size * positions.step().target() * positions.step().position();
        passes = Passes.orNull(region.steps());
        dense = (positions.extent() == 1 || pitch == columns.extent() * size)
                && (columns.extent() == 1 || columns.step().target() == 1);
        inRuns = dense
                && source.type().bits() >= Byte.SIZE
                && spans.stride() == columns.extent()
                && (columns.extent() == 1 || columns.step().source() == 1);
        itemBytes = spans.fit().length() * columns.extent() * size;
    }

    private IndexedDim takeFirst(Predicate<IndexedDim> test) {
        IndexedDim found = outer.stream().filter(test).findFirst().orElse(IndexedDim.ONE);
        outer.remove(found);
        return found;
    }

    @Override
    public long cost() {
        return passes == null ? region.size() * size : region.size() * LoopNest.CONVERSION_COST;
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
        long height = Math.clamp(TILE_BYTES / itemBytes, 1, Lists.ROWS);
        for (long item = cut(from), end = cut(to), count; item < end; item += count) {
            count = Math.min(Math.min(end - item, height), items.extent() - item % items.extent());
            Offsets at = corner(item);

            reader.readIndices(task, at.index(), items.step().index(), (int) count, lists.indices);
            reader.readIndices(task, at.index() + spans.next(), items.step().index(), (int) count, lists.ends);
            long target = task.offset(region.target()) + at.target() * size;
            if (passes == null && itemBytes <= Copier.PATTERN_BYTES / 3) {
                if (spans.one() == null && inRuns && isOneSided()) {
                    copyShortItems(task, lists, origin(task, at), target, (int) count);
                    continue;
                } else if (spans.one() != null && dense && spans.fit().halvesBefore() != 1) {
                    copyShortMasks(task, lists, target, (int) count);
                    continue;
                }
            }
            writePadding(task, lists, target, (int) count);
            long head = spans.fit().head();
            if (head > 0) {
                listHeads(lists, target, (int) count);
                write(task, lists, at, (int) count);
            }
            if (head < spans.fit().length()) {
                listTails(lists, target, (int) count);
                write(task, lists, at, (int) count);
            }
        }
    }

    /** Writes each item whole before the next, so that the target is written in order. */
    private void copyShortItems(Task task, Lists lists, long origin, long first, int count) {
        Fit fit = spans.fit();
        long row = columns.extent() * size;
        long step = items.step().target() * size;
        long[] anchors = fit.head() == 0 ? lists.ends : lists.indices;
        long back = fit.head() == 0 ? -1 : 0;
        for (int item = 0; item < count; item++) {
            long kept = fit.kept(lists.ends[item] - lists.indices[item]);
            lists.from[item] = origin + (anchors[item] - (kept & back)) * row;
            lists.lengths[item] = kept * row;
        }
        MemorySegment padding = task.scratch().pattern(source.gap().in(task.arguments()));
        PaddedRows.of(task.memory(source.operand()), padding, task.memory(region.target()), fit.halvesBefore() > 0)
                .copy(
                        task.memory(source.operand()),
                        lists.from,
                        lists.lengths,
                        padding,
                        task.memory(region.target()),
                        first,
                        step,
                        itemBytes,
                        count);
    }

    /** Whether items are padded on one side, and cut on one side. */
    private boolean isOneSided() {
        Fit fit = spans.fit();
        return fit.halvesBefore() != 1 && (fit.head() == 0 || fit.head() == fit.length());
    }

    /**
     * Builds a row of zeros, one of ones and one of zeros. Each mask row that is padded on one side is a slice of
     * those.
     */
    private void copyShortMasks(Task task, Lists lists, long first, int count) {
        Fit fit = spans.fit();
        MemorySegment edges = lists.spare;
        Copier.copy(task.scratch().pattern(source.gap().in(task.arguments())), 0, edges, 0, 3 * itemBytes);
        Copier.copy(task.scratch().pattern(spans.one()), 0, edges, itemBytes, itemBytes);
        long step = items.step().target() * size;
        for (int item = 0; item < count; item++) {
            long kept = fit.kept(lists.ends[item] - lists.indices[item]) * size;
            lists.from[item] = fit.halvesBefore() == 0 ? 2 * itemBytes - kept : kept;
            lists.to[item] = item * step;
        }
        ListCopier.copy(edges, 0, lists.from, task.memory(region.target()), first, lists.to, itemBytes, count);
    }

    /** Where the values start: in bytes, or in half bytes if they have 4 bits. */
    private long origin(Task task, Offsets at) {
        return task.offset(source.operand()) * (source.type().bits() < Byte.SIZE ? 2 : 1)
                + at.source() * source.type().wholeBytes();
    }

    private void write(Task task, Lists lists, Offsets at, int count) {
        if (spans.one() == null) {
            writeData(task, lists, at, count);
        } else {
            fill(task, lists, spans.one(), count);
        }
    }

    /**
     * Lists the part of each item that is kept before the truncation: its first row of the values, its byte in the
     * target and its count of rows.
     */
    private void listHeads(Lists lists, long target, int count) {
        Fit fit = spans.fit();
        long step = items.step().target() * size;
        for (int item = 0; item < count; item++) {
            long own = lists.ends[item] - lists.indices[item];
            lists.from[item] = lists.indices[item];
            lists.to[item] = target + item * step + fit.before(own) * pitch;
            lists.lengths[item] = Fit.least(own, fit.head());
        }
    }

    /** Like {@link #listHeads}, for the part that is kept after the truncation. */
    private void listTails(Lists lists, long target, int count) {
        Fit fit = spans.fit();
        long step = items.step().target() * size;
        for (int item = 0; item < count; item++) {
            long own = lists.ends[item] - lists.indices[item];
            long first = Fit.least(own, fit.head());
            long rest = fit.kept(own) - first;
            lists.from[item] = lists.ends[item] - rest;
            lists.to[item] = target + item * step + (fit.before(own) + first) * pitch;
            lists.lengths[item] = rest;
        }
    }

    /**
     * For short items, one fill of the whole tile is faster than one for each item. The data then overwrites it in the
     * cache.
     */
    private void writePadding(Task task, Lists lists, long target, int count) {
        Fit fit = spans.fit();
        Fill padding = source.gap().in(task.arguments());
        long step = items.step().target() * size;
        if (dense && step == itemBytes && step <= Copier.PATTERN_BYTES) {
            Copier.fill(task.scratch().pattern(padding), task.memory(region.target()), target, count * step);
            return;
        }
        for (int item = 0; item < count; item++) {
            long own = lists.ends[item] - lists.indices[item];
            long end = fit.before(own) + fit.kept(own);
            lists.to[2 * item] = target + item * step;
            lists.lengths[2 * item] = fit.before(own);
            lists.to[2 * item + 1] = target + item * step + end * pitch;
            lists.lengths[2 * item + 1] = fit.length() - end;
        }
        fill(task, lists, padding, 2 * count);
    }

    private void fill(Task task, Lists lists, Fill value, int count) {
        MemorySegment pattern = task.scratch().pattern(value);
        MemorySegment target = task.memory(region.target());
        long rowBytes = columns.extent() * size;
        if (dense && itemBytes <= Copier.PATTERN_BYTES) {
            scale(lists.lengths, 0, rowBytes, count);
            ListCopier.copy(pattern, Lists.ZEROS, target, lists.to, lists.lengths, count);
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
        long origin = origin(task, at);
        if (inRuns
                && passes != null
                && spans.entryStride() == 0
                && spans.fit().length() * columns.extent() <= passes.elements()) {
            scale(lists.from, origin, spans.stride() * read, count);
            convertTogether(task, lists, at.entry(), count);
        } else {
            StridedMover mover = new StridedMover(task, passes, size, false, values, target);
            Dim along = new Dim(
                    columns.extent(),
                    columns.step().source() * read,
                    columns.step().target() * size,
                    columns.step().entry());
            for (int i = 0; i < count; i++) {
                Dim down = new Dim(lists.lengths[i], spans.stride() * read, pitch, spans.entryStride());
                long entry = at.entry() + lists.from[i] * spans.entryStride();
                mover.move(origin + lists.from[i] * down.source(), lists.to[i], entry, down, along);
            }
        }
    }

    /** Converts as many spans as fit in one tile, since each pass is slow to start. */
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
            ListCopier.copy(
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
            ListCopier.copy(results, lists.staged, task.memory(region.target()), lists.to, lists.lengths, taken);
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
