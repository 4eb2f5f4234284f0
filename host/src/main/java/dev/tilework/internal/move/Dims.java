package dev.tilework.internal.move;

import dev.tilework.internal.layout.Shapes;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;

/** The loops of one region while it is being built, counted in elements. This is the one place where dims are ordered and merged. */
final class Dims {
    private static final int EXTENT = 0;
    private static final int SOURCE = 1;
    private static final int TARGET = 2;
    private static final int ENTRY = 3;
    private static final int INDEX = 4;
    private static final int POSITION = 5;
    private static final int FIELDS = 6;
    private static final long[] NO_DIMS = {};

    /** Each dim at least doubles a region's size, so none has this many. */
    private static final long[] ONE_ENTRY = new long[Long.SIZE];

    // Where the loops start.
    long sourceOffset;
    long targetOffset;
    long firstEntry;
    long indexOffset;
    long positionOffset;

    /** One array that each region reuses, since an op may have thousands of them. */
    private long[] fields = new long[3 * FIELDS];

    private int rank;
    private boolean empty;

    /** Forgets all dims, and starts again at these offsets. */
    Dims from(long source, long target, long entry) {
        sourceOffset = source;
        targetOffset = target;
        firstEntry = entry;
        rank = 0;
        empty = false;
        return this;
    }

    boolean isEmpty() {
        return empty;
    }

    /** Starts again where a strided region or a fill does, whose target's elements have so many bits. */
    Dims from(Region region, int bits) {
        return from(
                region.inElements(region.sourceOffset(), bits),
                region.inElements(region.targetOffset(), bits),
                region.firstEntry());
    }

    void add(Dim dim) {
        add(dim.extent(), dim.source(), dim.target(), dim.entry());
    }

    void add(long extent, long source, long target, long entry) {
        add(extent, source, target, entry, 0, 0);
    }

    /** Keeps the dims in order of falling target stride, and turns one around if it goes backward there. */
    void add(long extent, long source, long target, long entry, long index, long position) {
        empty |= extent == 0;
        if (extent <= 1) {
            return;
        }
        if (target < 0) {
            sourceOffset += source * (extent - 1);
            targetOffset += target * (extent - 1);
            firstEntry += entry * (extent - 1);
            indexOffset += index * (extent - 1);
            positionOffset += position * (extent - 1);
            add(extent, -source, -target, -entry, -index, -position);
            return;
        }
        int at = rank;
        while (at > 0 && get(at - 1, TARGET) < target) {
            at--;
        }
        insert(at, extent, source, target, entry, index, position);
    }

    private void insert(int at, long extent, long source, long target, long entry, long index, long position) {
        if (FIELDS * rank == fields.length) {
            fields = Arrays.copyOf(fields, 2 * fields.length);
        }
        if (at < rank) {
            System.arraycopy(fields, FIELDS * at, fields, FIELDS * (at + 1), FIELDS * (rank - at));
        }
        rank++;
        fields[FIELDS * at + EXTENT] = extent;
        fields[FIELDS * at + SOURCE] = source;
        fields[FIELDS * at + TARGET] = target;
        fields[FIELDS * at + ENTRY] = entry;
        fields[FIELDS * at + INDEX] = index;
        fields[FIELDS * at + POSITION] = position;
    }

    /** The fewest dims that visit the same elements in the same order. */
    static List<IndexedDim> merged(List<IndexedDim> given) {
        Dims dims = new Dims();
        for (IndexedDim dim : given) {
            Offsets step = dim.step();
            dims.insert(
                    dims.rank, dim.extent(), step.source(), step.target(), step.entry(), step.index(), step.position());
        }
        dims.merge();
        List<IndexedDim> fewest = new ArrayList<>();
        for (int i = 0; i < dims.rank; i++) {
            fewest.add(new IndexedDim(
                    dims.get(i, EXTENT),
                    new Offsets(
                            dims.get(i, SOURCE),
                            dims.get(i, TARGET),
                            dims.get(i, ENTRY),
                            dims.get(i, INDEX),
                            dims.get(i, POSITION))));
        }
        return fewest;
    }

    private void merge() {
        int kept = 0;
        for (int i = 0; i < rank; i++) {
            long extent = get(i, EXTENT);
            boolean follows = kept > 0;
            for (int field = SOURCE; follows && field < FIELDS; field++) {
                follows = get(kept - 1, field) == get(i, field) * extent;
            }
            if (follows) {
                extent *= get(--kept, EXTENT);
            }
            System.arraycopy(fields, FIELDS * i, fields, FIELDS * kept, FIELDS);
            fields[FIELDS * kept + EXTENT] = extent;
            kept++;
        }
        rank = kept;
    }

    /** Whether a 4-bit target is written in whole bytes: the innermost dim pairs up its elements, and the others keep to even positions. */
    boolean writesPairs() {
        merge();
        long positions = targetOffset | (rank > 0 && get(rank - 1, TARGET) == 1 ? get(rank - 1, EXTENT) : 1);
        for (int i = 0; i < rank - 1; i++) {
            positions |= get(i, TARGET);
        }
        return (positions & 1) == 0;
    }

    /** A region with a strided source or a fill, whose target's elements have so many bits. It refuses to split a byte. */
    Region toRegion(String op, Source source, List<Step> steps, int target, int bits) {
        merge();
        boolean inElements = !steps.isEmpty();
        if (inElements && bits < Byte.SIZE && !writesPairs()) {
            throw Shapes.splitsByte(op);
        }
        int unitBits = inElements ? Byte.SIZE : bits;
        long run = 1;
        if (rank > 0 && get(rank - 1, SOURCE) == 1 && get(rank - 1, TARGET) == 1 && get(rank - 1, ENTRY) == 0) {
            run = get(--rank, EXTENT);
        }
        return new Region(
                source,
                steps,
                target,
                source instanceof Source.Filled ? 0 : Shapes.bytes(op, sourceOffset, unitBits),
                Shapes.bytes(op, targetOffset, unitBits),
                firstEntry,
                Shapes.bytes(op, run, unitBits),
                column(EXTENT),
                inUnits(op, column(SOURCE), unitBits),
                inUnits(op, column(TARGET), unitBits),
                inElements ? column(ENTRY) : ONE_ENTRY);
    }

    /** A region of an indexed view of an operand, whose indices are operand {@code more} and whose bitmap follows them. */
    Region toRegion(View view, int operand, int more, Source.Filled gap, List<Step> steps, int target) {
        merge();
        Indexing indexing = view.indexing();
        Source source = new Source.Indexed(
                operand,
                view.storedType(),
                indexing.lookup(),
                new Source.Indexed.Track(more, indexOffset, column(INDEX)),
                new Source.Indexed.Track(more + indexing.operands() - 1, positionOffset, column(POSITION)),
                gap,
                gap == null ? steps.size() : indexing.gaps().afterSteps());
        return new Region(
                source,
                steps,
                target,
                sourceOffset,
                targetOffset,
                firstEntry,
                1,
                column(EXTENT),
                column(SOURCE),
                column(TARGET),
                column(ENTRY));
    }

    private static long[] inUnits(String op, long[] strides, int unitBits) {
        for (int i = 0; i < strides.length; i++) {
            strides[i] = Shapes.bytes(op, strides[i], unitBits);
        }
        return strides;
    }

    private long[] column(int field) {
        long[] values = rank == 0 ? NO_DIMS : new long[rank];
        for (int i = 0; i < rank; i++) {
            values[i] = get(i, field);
        }
        return values;
    }

    private long get(int dim, int field) {
        return fields[FIELDS * dim + field];
    }
}
