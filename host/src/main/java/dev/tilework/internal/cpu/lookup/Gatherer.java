package dev.tilework.internal.cpu.lookup;

import static java.lang.Math.ceilDiv;
import static java.lang.foreign.ValueLayout.JAVA_BYTE;

import dev.tilework.internal.cpu.jit.Copier;
import dev.tilework.internal.cpu.jit.ListCopier;
import dev.tilework.internal.cpu.jit.Row;
import dev.tilework.internal.cpu.loop.LoopNest;
import dev.tilework.internal.cpu.loop.ParallelLoop;
import dev.tilework.internal.cpu.loop.Task;
import dev.tilework.internal.cpu.tile.Passes;
import dev.tilework.internal.cpu.tile.Tile;
import dev.tilework.internal.move.Dim;
import dev.tilework.internal.move.IndexedDim;
import dev.tilework.internal.move.Lookup;
import dev.tilework.internal.move.Offsets;
import dev.tilework.internal.move.Region;
import dev.tilework.internal.move.Source;
import dev.tilework.internal.number.ElementType;
import dev.tilework.internal.number.Fill;
import java.lang.foreign.MemorySegment;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;

/**
 * Writes a region of looked-up rows, one-hot rows or rows with nulls. Each row has one index and one validity bit. A
 * copy goes straight to the target. A conversion is read into a {@link Tile}, and its nulls are replaced between its
 * steps.
 */
public final class Gatherer implements ParallelLoop {
    /** A tile of fewer elements spends its time starting. */
    private static final int FEW_ELEMENTS = 256;

    /** The bytes of a plain copy that take about as long as finding a row. */
    private static final int ROW_COST = 32;

    private static final int CACHED_TABLE_BYTES = 128 << 10;
    private static final int SHORT_ROW_BYTES = 256;

    private final Region region;
    private final Source.Indexed source;
    private final IndexReader reader;
    private final IndexedDim rows;
    private final IndexedDim columns;

    /** The dims other than rows and columns. An extra last dim counts the tiles that the columns are cut into. */
    private final List<IndexedDim> outer;

    /** Whether the target's stride is smaller along a row than down a column. */
    private final boolean byRows;

    /** The steps before the nulls are replaced, and those after; null where there are none. */
    private final Passes before;

    private final Passes after;
    /** Whether rows of a few cache lines come from a table that is larger than the cache. */
    private final boolean missesCache;

    private final Offsets start;
    private final long allRows;
    private final long cost;
    private final long size;
    private final int height;
    private final long width;

    /** Rows and columns of elements of {@code size} bytes, in some memory. */
    private record StridedRows(MemorySegment memory, long at, long down, long along, long size) {}

    public Gatherer(Region region, Source.Indexed source) {
        this.region = region;
        this.source = source;
        reader = new IndexReader(region, source);
        rows = reader.rows;
        outer = IndexedDim.of(region);
        outer.remove(rows);
        List<IndexedDim> plain =
                new ArrayList<>(outer.stream().filter(IndexedDim::isPlain).toList());
        columns = IndexReader.take(plain, ceilDiv(FEW_ELEMENTS, rows.extent()));
        outer.remove(columns);
        byRows = rows.extent() == 1
                || (columns.extent() > 1
                        && columns.step().target() < rows.step().target());
        before = Passes.orNull(region.stepsBeforeGap());
        after = Passes.orNull(region.stepsAfterGap());
        long elements = Math.min(
                before == null ? Tile.ELEMENTS : before.elements(), after == null ? Tile.ELEMENTS : after.elements());
        // A tile finds a scale's entries at a fixed stride. If the index chooses the entry, a tile can hold only one
        // row.
        long tallest = source.lookup() != null && source.lookup().entryStride() != 0
                ? 1
                : Math.min(reader.height(), rows.extent());
        boolean copies = region.steps().isEmpty();
        boolean fills = source.gap() != null || source.lookup() instanceof Lookup.OneHot;
        long widest = byRows ? (copies ? columns.extent() : elements) : Math.max(elements / tallest, 1);
        width = Math.min(
                Math.min(columns.extent(), widest),
                fills ? Copier.PATTERN_BYTES / (copies ? source.type().wholeBytes() : Long.BYTES) : widest);
        height = (int) (copies ? tallest : Math.min(tallest, elements / width));
        outer.add(new IndexedDim(ceilDiv(columns.extent(), width), Offsets.NONE.plus(columns.step(), width)));
        start = Offsets.startOf(region);
        size = region.targetBytes(1);
        allRows = IndexedDim.count(outer) * rows.extent();
        cost = region.size() * (copies ? size : Math.max(size, LoopNest.CONVERSION_COST)) + allRows * ROW_COST;
        long rowBytes = source.type().bytes(width);
        missesCache = source.lookup() != null
                && source.type()
                                .bytes(source.lookup().length()
                                        * Math.abs(source.lookup().stride()))
                        > CACHED_TABLE_BYTES
                && rowBytes > Row.MAX_WORD_BYTES
                && rowBytes <= SHORT_ROW_BYTES;
    }

    @Override
    public long cost() {
        return cost;
    }

    private long cut(long part) {
        return part == cost ? allRows : (long) ((double) part / cost * allRows);
    }

    private Offsets corner(long row) {
        return IndexedDim.place(start, outer, row / rows.extent()).plus(rows.step(), row % rows.extent());
    }

    private long widthAt(long row) {
        return Math.min(
                width, columns.extent() - row / rows.extent() % outer.getLast().extent() * width);
    }

    @Override
    public void run(Task task, long from, long to) {
        Lists lists = Lists.of(task);
        for (long row = cut(from), end = cut(to), count; row < end; row += count) {
            count = Math.min(Math.min(end - row, height), rows.extent() - row % rows.extent());
            tile(task, lists, corner(row), (int) count, widthAt(row));
        }
    }

    private void tile(Task task, Lists lists, Offsets at, int count, long length) {
        int nulls = reader.readNulls(task, at, count, lists);
        if (source.lookup() != null) {
            reader.readIndices(task, at.index(), rows.step().index(), count, lists.indices);
            for (int i = 0; i < nulls; i++) {
                lists.indices[lists.nulls[i]] = 0;
            }
        }
        StridedRows target = new StridedRows(
                task.memory(region.target()),
                task.offset(region.target()) + at.target() * size,
                rows.step().target() * size,
                columns.step().target() * size,
                size);

        if (region.steps().isEmpty()) {
            read(task, lists, at, nulls == count ? 0 : count, length, target);
            replaceNulls(task, lists, nulls, length, target);
        } else {
            copy(convert(task, lists, at, count, (int) length, nulls), target, count, length);
        }
    }

    private StridedRows convert(Task task, Lists lists, Offsets at, int count, int length, int nulls) {
        Tile tile = task.scratch().tile();
        StridedRows held =
                staged((before == null ? after : before).input(tile, source.type()), source.type(), count, length);
        read(task, lists, at, nulls == count ? 0 : count, length, held);
        long entry = at.entry()
                + (source.lookup() == null
                        ? 0
                        : wrapped(lists.indices[0], source.lookup().length())
                                * source.lookup().entryStride());
        tile.shape(byRows ? count : length, byRows ? length : count);
        tile.entries(
                entry,
                (byRows ? rows : columns).step().entry(),
                (byRows ? columns : rows).step().entry());
        if (before != null) {
            ElementType type = before.steps().getLast().to();
            held = staged(before.run(tile, task.arguments(), true, type), type, count, length);
        }
        if (before != null && after != null) {
            ElementType type = after.steps().getFirst().from();
            Copier.copy(held.memory, 0, after.input(tile, type), 0, held.size * count * length);
            held = staged(after.input(tile, type), type, count, length);
        }
        replaceNulls(task, lists, nulls, length, held);
        if (after != null) {
            ElementType type = after.steps().getLast().to();
            held = staged(after.run(tile, task.arguments(), true, type), type, count, length);
        }
        return held;
    }

    private StridedRows staged(MemorySegment memory, ElementType type, int count, int length) {
        long each = type.wholeBytes();
        return new StridedRows(memory, 0, byRows ? length * each : each, byRows ? each : count * each, each);
    }

    /** A negative index counts from the end. */
    private static long wrapped(long index, long length) {
        return index + ((index >> 63) & length);
    }

    private void copy(StridedRows in, StridedRows out, int count, long length) {
        Dim down = new Dim(count, in.down, out.down);
        Dim along = new Dim(length, in.along, out.along);
        Copier.copy(in.memory, in.at, out.memory, out.at, out.size, byRows ? down : along, byRows ? along : down);
    }

    private void read(Task task, Lists lists, Offsets at, int count, long length, StridedRows out) {
        if (count == 0) {
            return;
        }
        if (source.lookup() instanceof Lookup.OneHot hot) {
            readOneHot(task, lists, hot, at.source(), count, length, out);
            return;
        }
        boolean nibbles = source.type().bits() < Byte.SIZE;
        StridedRows in = new StridedRows(
                task.memory(source.operand()),
                task.offset(source.operand()) * (nibbles ? 2 : 1) + at.source() * out.size,
                rows.step().source() * out.size,
                columns.step().source() * out.size,
                out.size);
        if (source.lookup() == null && !nibbles) {
            copy(in, out, count, length);
            return;
        }
        list(lists, in, out, count);
        if (missesCache && !nibbles) {
            // Prefetch each row's first and last element. Independent loads overlap their cache misses, and calls of
            // the JVM's copy do not.
            ListCopier.copy(in.memory, in.at, lists.from, lists.spare, 0, Lists.ZEROS, 1, count);
            ListCopier.copy(
                    in.memory, in.at + (length - 1) * in.along, lists.from, lists.spare, 0, Lists.ZEROS, 1, count);
        }
        if (nibbles) {
            readNibbles(task.scratch().tile().bytes, lists, in, out, count, length);
        } else {
            copyListed(in, lists.from, out, lists.to, count, length);
        }
    }

    private void list(Lists lists, StridedRows in, StridedRows out, int count) {
        long stride = source.lookup() == null ? 0 : source.lookup().stride() * in.size;
        long extent = source.lookup() == null ? 0 : source.lookup().length();
        long from = 0;
        long to = 0;
        for (int row = 0; row < count; row++, from += in.down, to += out.down) {
            lists.from[row] = from + wrapped(lists.indices[row], extent) * stride;
            lists.to[row] = to;
        }
    }

    private static void readNibbles(byte[] into, Lists lists, StridedRows in, StridedRows out, int count, long length) {
        for (int row = 0; row < count; row++) {
            for (long column = 0; column < length; column++) {
                long half = in.at + lists.from[row] + column * in.along;
                into[(int) (lists.to[row] + column * out.along)] =
                        Tile.nibble(in.memory.get(JAVA_BYTE, half >> 1), half);
            }
        }
    }

    /** {@code from} and {@code to} have each row's offset from the start of {@code in} and of {@code out}. */
    private void copyListed(StridedRows in, long[] from, StridedRows out, long[] to, int count, long length) {
        if (length == 1 || (in.along == in.size && out.along == out.size)) {
            ListCopier.copy(in.memory, in.at, from, out.memory, out.at, to, length * out.size, count);
        } else if (byRows && length >= Copier.LONG_LOOP) {
            for (int row = 0; row < count; row++) {
                Dim along = new Dim(length, in.along, out.along);
                Copier.copy(in.memory, in.at + from[row], out.memory, out.at + to[row], out.size, along);
            }
        } else {
            for (long column = 0; column < length; column++) {
                long source = in.at + column * in.along;
                ListCopier.copy(in.memory, source, from, out.memory, out.at + column * out.along, to, out.size, count);
            }
        }
    }

    private void readOneHot(
            Task task, Lists lists, Lookup.OneHot hot, long first, int count, long length, StridedRows out) {
        copy(patternOf(task.scratch().pattern(Fill.ZERO), out), out, count, length);
        long step = columns.step().source();
        int ones = 0;
        for (int row = 0; row < count; row++) {
            long distance = lists.indices[row] - first - row * rows.step().source();
            long column = step == 1 ? distance : step == 0 ? 0 : distance / step;
            lists.to[ones] = row * out.down + column * out.along;
            ones += column * step == distance && column >= 0 && column < length ? 1 : 0;
        }
        copyListed(
                patternOf(lists.pattern(hot.one(), (step == 0 ? length : 1) * out.size), out),
                Lists.ZEROS,
                out,
                lists.to,
                ones,
                step == 0 ? length : 1);
    }

    private void replaceNulls(Task task, Lists lists, int nulls, long length, StridedRows out) {
        if (nulls == 0) {
            return;
        }
        for (int i = 0; i < nulls; i++) {
            lists.to[i] = lists.nulls[i] * out.down;
        }
        Fill fill = source.gap().in(task.arguments());
        // In a tile, a 4-bit element has a byte of its own.
        boolean half = after != null && after.steps().getFirst().from().bits() < Byte.SIZE;
        MemorySegment pattern =
                lists.pattern(half ? Fill.repeating(fill.low() & 0xF, Byte.SIZE) : fill, length * out.size);
        copyListed(patternOf(pattern, out), Lists.ZEROS, out, lists.to, nulls, length);
    }

    private static StridedRows patternOf(MemorySegment pattern, StridedRows out) {
        return new StridedRows(pattern, 0, 0, out.along == out.size ? out.size : 0, out.size);
    }

    @Override
    public Stream<String> routines() {
        return Stream.of("Gatherer");
    }
}
