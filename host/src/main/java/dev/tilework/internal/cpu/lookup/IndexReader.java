package dev.tilework.internal.cpu.lookup;

import dev.tilework.internal.cpu.jit.CastLoops;
import dev.tilework.internal.cpu.jit.Copier;
import dev.tilework.internal.cpu.loop.Task;
import dev.tilework.internal.cpu.tile.Tile;
import dev.tilework.internal.move.Dim;
import dev.tilework.internal.move.IndexedDim;
import dev.tilework.internal.move.Lookup;
import dev.tilework.internal.move.Offsets;
import dev.tilework.internal.move.Region;
import dev.tilework.internal.move.Source;
import dev.tilework.internal.move.Step;
import dev.tilework.internal.number.ElementType;
import java.util.ArrayList;
import java.util.List;

/** Reads an indexed region's indices and bits, for one tile of rows at a time. */
public final class IndexReader {
    /** A loop over fewer rows spends its time starting. */
    private static final int LONG_DIM = 64;

    private final Source.Indexed source;
    private final Offsets start;

    /** The dim that a tile's rows follow, and the others on which indices or bits change. */
    final IndexedDim rows;

    private final List<IndexedDim> outer = new ArrayList<>();

    /** Null for indices that are 64 bits wide already. */
    private final CastLoops.CastLoop widening;

    public IndexReader(Region region, Source.Indexed source) {
        this.source = source;
        start = Offsets.startOf(region);
        IndexedDim.of(region).stream()
                .filter(dim -> source.hasBitmap() ? !dim.isPlain() : dim.step().index() != 0)
                .forEach(outer::add);
        rows = take(outer, LONG_DIM);
        ElementType type = source.lookup() == null
                ? ElementType.INT64
                : source.lookup().indices().type();
        widening = type.bits() == Long.SIZE
                ? null
                : CastLoops.of(new Step.Cast(type, ElementType.INT64), ElementType.INT64);
    }

    /**
     * Removes and returns the innermost dim whose extent is at least {@code enough} or, if there is none, the longest.
     */
    static IndexedDim take(List<IndexedDim> dims, long enough) {
        int best = dims.size() - 1;
        for (int dim = best - 1; dim >= 0 && dims.get(best).extent() < enough; dim--) {
            best = dims.get(dim).extent() > dims.get(best).extent() ? dim : best;
        }
        return best < 0 ? IndexedDim.ONE : dims.remove(best);
    }

    /** The most rows in a tile, so that their bits fit {@link Lists#bits}. */
    int height() {
        return Math.clamp(
                (long) Long.SIZE * Lists.ROWS / Math.max(Math.abs(rows.step().position()), 1), 1, Lists.ROWS);
    }

    /** Throws for the first index that is out of range and not under a null. A batch's offsets are checked once, for its mask. */
    public void check(Task task) {
        Lookup lookup = source.lookup();
        if (lookup == null || (lookup instanceof Lookup.Spans && lookup.one() == null)) {
            return;
        }
        Lists lists = Lists.of(task);
        for (long number = 0, count = IndexedDim.count(outer); number < count; number++) {
            Offsets first = IndexedDim.place(start, outer, number);
            for (long row = 0; row < rows.extent(); row += height()) {
                Offsets at = first.plus(rows.step(), row);
                int height = (int) Math.min(height(), rows.extent() - row);
                readIndices(task, at.index(), rows.step().index(), height, lists.indices);
                if (lookup instanceof Lookup.Spans spans) {
                    checkSpans(task, lists, spans, at, height);
                } else if (anyOutside(lists.indices, height, lookup.least(), lookup.length() - 1)) {
                    refuse(task, lists, at, height);
                }
            }
        }
    }

    private void checkSpans(Task task, Lists lists, Lookup.Spans spans, Offsets at, int count) {
        readIndices(task, at.index() + spans.next(), rows.step().index(), count, lists.ends);
        long longest = spans.longest();
        long length = spans.length();
        long signs = 0;
        for (int i = 0; i < count; i++) {
            long own = lists.ends[i] - lists.indices[i];
            signs |= lists.indices[i] | lists.ends[i] | own | (longest - own) | (length - lists.ends[i]);
        }
        for (int i = 0; signs < 0 && i < count; i++) {
            long position = at.index() + i * rows.step().index();
            long first = lists.indices[i];
            long end = lists.ends[i];
            if (first < 0 || first > length) {
                throw new IllegalArgumentException(spans.refusal(position, first));
            } else if (end < first || end > length) {
                throw new IllegalArgumentException(spans.refusal(position + spans.next(), end));
            } else if (end - first > longest) {
                throw new IllegalArgumentException(spans.tooLong(position, end - first));
            }
        }
    }

    private static boolean anyOutside(long[] indices, int count, long least, long greatest) {
        long signs = 0;
        for (int i = 0; i < count; i++) {
            signs |= (indices[i] - least) | (greatest - indices[i]);
        }
        return signs < 0;
    }

    private void refuse(Task task, Lists lists, Offsets at, int height) {
        Lookup lookup = source.lookup();
        int nulls = readNulls(task, at, height, lists);
        for (int row = 0, next = 0; row < height; row++) {
            long index = lists.indices[row];
            if (next < nulls && lists.nulls[next] == row) {
                next++;
            } else if (index < lookup.least() || index >= lookup.length()) {
                throw new IllegalArgumentException(
                        lookup.refusal(at.index() + row * rows.step().index(), index));
            }
        }
    }

    /** Reads indices as longs. The position and the stride count indices, not bytes. */
    void readIndices(Task task, long position, long stride, int count, long[] into) {
        int operand = source.indices().operand();
        ElementType type = source.lookup().indices().type();
        long size = type.wholeBytes();
        Tile tile = task.scratch().tile();
        Dim each = new Dim(count, stride * size, size);
        Copier.copy(task.memory(operand), task.offset(operand) + position * size, tile.memory(type), 0, size, each);
        if (widening == null) {
            System.arraycopy(tile.array(type), 0, into, 0, count);
        } else {
            widening.run(tile.array(type), into, count);
        }
    }

    /** Lists the rows whose bit is 0, in order, and returns their count. */
    int readNulls(Task task, Offsets at, int height, Lists lists) {
        if (!source.hasBitmap()) {
            return 0;
        }
        long stride = rows.step().position();
        long last = at.position() + (height - 1) * stride;
        long firstByte = Math.min(at.position(), last) >> 3;
        int operand = source.positions().operand();
        long bytes = (Math.max(at.position(), last) >> 3) + 1 - firstByte;
        Copier.copy(task.memory(operand), task.offset(operand) + firstByte, lists.bitMemory, 0, bytes);
        int firstBit = (int) (at.position() - Byte.SIZE * firstByte);
        int count = 0;
        for (int word = 0; stride == 1 && word * Long.SIZE < firstBit + height; word++) {
            for (long absent = ~lists.bits[word]; absent != 0; absent &= absent - 1) {
                int row = word * Long.SIZE + Long.numberOfTrailingZeros(absent) - firstBit;
                if (row >= 0 && row < height) {
                    lists.nulls[count++] = row;
                }
            }
        }
        for (int row = 0; stride != 1 && row < height; row++) {
            int bit = (int) (firstBit + row * stride);
            lists.nulls[count] = row;
            count += (int) (~lists.bits[bit >> 6] >>> bit) & 1;
        }
        return count;
    }
}
