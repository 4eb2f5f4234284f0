package dev.tilework.internal.move;

import dev.tilework.internal.layout.Layout;
import dev.tilework.internal.layout.Shapes;
import dev.tilework.internal.number.Fill;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;

/**
 * Collects an op's regions, one at a time: {@link #copy} or {@link #fill}, then its offsets and dims in elements, then
 * {@link #add}. This is the one place where dims are ordered and merged.
 */
public final class MoveBuilder {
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

    private final String op;
    private final View[] operands;
    private final RunArguments arguments;
    private final List<Region> regions = new ArrayList<>();
    /** Null unless regions are taken as patches. */
    private List<Patch> patches;

    private long[] dims = new long[3 * FIELDS];

    private int source;
    private int target;
    private List<Step> steps;

    /** Null unless the region is a fill. */
    private Source.Filled fill;

    /** Null until a region reads a picture. */
    private ResampledBuilder resampled;

    private boolean resamples;
    /** Null unless the region is indexed. */
    private Indexing indexing;

    /** For each operand, the first of its further operands, and its number among those with gaps. Null until a region needs them. */
    private int[] moreOperands;

    private int[] gapNumbers;
    private long indexOffset;
    private long positionOffset;
    private long sourceOffset;
    private long targetOffset;
    private long firstEntry;
    private int rank;
    private boolean empty;
    private boolean stack;
    private long joinedRows = 1;

    /** The operands are the inputs, then the results. */
    public MoveBuilder(String op, View... operands) {
        this(op, operands, RunArguments.NONE);
    }

    /** The constants that the arguments hold are left out of the regions. */
    public MoveBuilder(String op, View[] operands, RunArguments arguments) {
        this.arguments = arguments;
        this.op = op;
        this.operands = operands;
    }

    /** From now on, regions go to this list as they are, with no dims merged. Every operand must be dense. */
    public MoveBuilder takingPatches(List<Patch> list) {
        patches = list;
        return this;
    }

    public String op() {
        return op;
    }

    public View operand(int index) {
        return operands[index];
    }

    public Layout layout(int operand) {
        return operands[operand].layout();
    }

    /** Starts a region that reads an operand through its own conversion. */
    public MoveBuilder copy(int from, int to) {
        start(from, to, arguments.inSlots(operands[from].steps()), null);
        sourceOffset = operands[from].skippedHalf();
        firstEntry = operands[from].firstEntry();
        if (operands[from].isDerived()) {
            numberOperands();
            sourceOffset = layout(from).offset();
            resamples = operands[from].isSampled();
            indexing = operands[from].indexing();
        }
        if (resamples) {
            resampled = resampled == null ? new ResampledBuilder(moreOperands) : resampled;
            resampled.start(operands[from].sampling());
        } else if (indexing != null) {
            indexOffset = indexing.lookup() == null ? 0 : indexing.indices().offset();
            positionOffset = indexing.gaps() == null ? 0 : indexing.positions().offset();
        }
        return this;
    }

    private void numberOperands() {
        if (moreOperands != null) {
            return;
        }
        moreOperands = new int[operands.length];
        gapNumbers = new int[operands.length];
        for (int i = 0, next = operands.length, gaps = 0; i < operands.length; i++) {
            moreOperands[i] = next;
            next += operands[i].moreOperands();
            gapNumbers[i] =
                    operands[i].indexing() != null && operands[i].indexing().gaps() != null ? gaps++ : -1;
        }
    }

    private long indexStride(int axis) {
        return indexing == null || indexing.lookup() == null
                ? 0
                : indexing.indices().strides()[axis];
    }

    private long positionStride(int axis) {
        return indexing == null || indexing.gaps() == null
                ? 0
                : indexing.positions().strides()[axis];
    }

    /** Applies more steps to what the region reads. */
    public MoveBuilder then(List<Step> more) {
        steps = Step.chained(steps, more);
        return this;
    }

    /** The op's own steps, with their constants as the run's arguments. */
    public List<Step> own(List<Step> ofOp) {
        return arguments.inSlots(ofOp);
    }

    /** The op's own fill of this number, for a target, as the run's argument. */
    public Source.Filled own(int index, Fill value, int to) {
        return switch (arguments.fill(index, value)) {
            case Argument.Slot<Fill> slot ->
                new Source.Filled(slot, operands[to].spec().type().wholeBytes());
            case Argument.Fixed<Fill> _ -> new Source.Filled(value);
        };
    }

    /** Starts a region with a constant that is the same in every run. */
    public MoveBuilder fill(Fill value, int to) {
        return fill(new Source.Filled(value), to);
    }

    public MoveBuilder fill(Source.Filled value, int to) {
        return start(-1, to, List.of(), value);
    }

    private MoveBuilder start(int from, int to, List<Step> chain, Source.Filled value) {
        source = from;
        target = to;
        steps = chain;
        fill = value;
        sourceOffset = 0;
        targetOffset = 0;
        firstEntry = 0;
        rank = 0;
        empty = false;
        resamples = false;
        indexing = null;
        return this;
    }

    /** Moves the region's start in the target. */
    public MoveBuilder at(long offset) {
        targetOffset += offset;
        return this;
    }

    /** Moves the region's start along a stored axis of the source. */
    public MoveBuilder skip(int axis, long indices) {
        sourceOffset += indices * layout(source).strides()[axis];
        firstEntry += indices * operands[source].entryStride(axis);
        indexOffset += indices * indexStride(axis);
        positionOffset += indices * positionStride(axis);
        if (resamples) {
            resampled.skip(axis, indices);
        }
        return this;
    }

    /** Moves the region's start among the entries of the steps that {@link #then} added. */
    public MoveBuilder fromEntry(long entry) {
        firstEntry += entry;
        return this;
    }

    /** Adds a dim that takes {@code step} indices at a time along a stored axis of the source. */
    public MoveBuilder along(int axis, long step, long extent, long targetStride) {
        return along(axis, step, extent, targetStride, 0);
    }

    /** The same, and the dim also walks the entries of the steps that {@link #then} added. A step of 0 needs no axis. */
    public MoveBuilder along(int axis, long step, long extent, long targetStride, long entryStride) {
        long sourceStride = step == 0 ? 0 : step * layout(source).strides()[axis];
        long entries = entryStride + (step == 0 ? 0 : step * operands[source].entryStride(axis));
        if (resamples && extent > 1) {
            resampled.along(axis, step, new Dim(extent, sourceStride, targetStride, entries));
            return this;
        }
        return step == 0
                ? dim(extent, 0, targetStride, entries, 0, 0)
                : dim(
                        extent,
                        sourceStride,
                        targetStride,
                        entries,
                        step * indexStride(axis),
                        step * positionStride(axis));
    }

    /** Adds the start and the dims of a view of the source, which must be dense. */
    public MoveBuilder through(Layout view, long[] targetStrides) {
        sourceOffset += view.offset();
        for (int axis = 0; axis < view.rank(); axis++) {
            dim(view.shape()[axis], view.strides()[axis], targetStrides[axis], 0, 0, 0);
        }
        return this;
    }

    /** Adds a dim for each stored axis of the source or, in a fill, of the shape. */
    public MoveBuilder across(long[] shape, long[] targetStrides) {
        for (int axis = 0; axis < shape.length; axis++) {
            if (source < 0) {
                filling(shape[axis], targetStrides[axis]);
            } else {
                along(axis, 1, shape[axis], targetStrides[axis]);
            }
        }
        return this;
    }

    /** Adds a dim to a fill. */
    public MoveBuilder filling(long extent, long targetStride) {
        return dim(extent, targetStride, targetStride, 0, 0, 0);
    }

    private MoveBuilder dim(
            long extent,
            long sourceStride,
            long targetStride,
            long entryStride,
            long indexStride,
            long positionStride) {
        empty |= extent == 0;
        if (extent <= 1) {
            return this;
        }
        if (targetStride < 0) {
            sourceOffset += sourceStride * (extent - 1);
            targetOffset += targetStride * (extent - 1);
            firstEntry += entryStride * (extent - 1);
            indexOffset += indexStride * (extent - 1);
            positionOffset += positionStride * (extent - 1);
            return dim(extent, -sourceStride, -targetStride, -entryStride, -indexStride, -positionStride);
        }
        if (FIELDS * rank == dims.length) {
            dims = Arrays.copyOf(dims, 2 * dims.length);
        }
        int at = rank++;
        for (; at > 0 && get(at - 1, TARGET) < targetStride; at--) {
            System.arraycopy(dims, FIELDS * (at - 1), dims, FIELDS * at, FIELDS);
        }
        dims[FIELDS * at + EXTENT] = extent;
        dims[FIELDS * at + SOURCE] = sourceStride;
        dims[FIELDS * at + TARGET] = targetStride;
        dims[FIELDS * at + ENTRY] = entryStride;
        dims[FIELDS * at + INDEX] = indexStride;
        dims[FIELDS * at + POSITION] = positionStride;
        return this;
    }

    /** Ends the region. An empty one is dropped, and one that would write half a byte is refused. */
    public void add() {
        if (empty) {
            return;
        }
        if (patches != null) {
            patches.add(new Patch(source, target, asDemand(), layout(target)));
            return;
        }
        if (resamples) {
            resampled.addTo(
                    regions,
                    source,
                    steps,
                    target,
                    new ResampledBuilder.Corner(sourceOffset, targetOffset, firstEntry));
            return;
        }
        merge();
        if (indexing != null) {
            addIndexed();
            return;
        }
        int bits = operands[target].spec().type().bits();
        boolean inElements = !steps.isEmpty();
        if (inElements && bits < 8) {
            requireWholeTargetBytes();
        }
        int unitBits = inElements ? 8 : bits;
        long run = 1;
        if (rank > 0 && get(rank - 1, SOURCE) == 1 && get(rank - 1, TARGET) == 1 && get(rank - 1, ENTRY) == 0) {
            run = get(--rank, EXTENT);
        }
        regions.add(new Region(
                source < 0 ? fill : new Source.Strided(source),
                steps,
                target,
                source < 0 ? 0 : Shapes.bytes(op, sourceOffset, unitBits),
                Shapes.bytes(op, targetOffset, unitBits),
                firstEntry,
                Shapes.bytes(op, run, unitBits),
                column(EXTENT, 8),
                column(SOURCE, unitBits),
                column(TARGET, unitBits),
                inElements ? column(ENTRY, 8) : ONE_ENTRY));
    }

    private void addIndexed() {
        int more = moreOperands[source];
        Indexing.Gaps gaps = indexing.gaps();
        Source from = new Source.Indexed(
                source,
                operands[source].storedType(),
                indexing.lookup(),
                new Source.Indexed.Track(more, indexOffset, column(INDEX, 8)),
                new Source.Indexed.Track(more + indexing.operands() - 1, positionOffset, column(POSITION, 8)),
                gaps == null ? null : new Source.Filled(arguments.gap(gapNumbers[source]), 2 * Long.BYTES),
                gaps == null ? steps.size() : gaps.afterSteps());
        regions.add(new Region(
                from,
                steps,
                target,
                sourceOffset,
                targetOffset,
                firstEntry,
                1,
                column(EXTENT, 8),
                column(SOURCE, 8),
                column(TARGET, 8),
                column(ENTRY, 8)));
    }

    private Demand asDemand() {
        Demand.Dim[] all = new Demand.Dim[rank];
        for (int i = 0; i < rank; i++) {
            int axis = source < 0 || get(i, SOURCE) == 0 ? -1 : layout(source).axisOf(get(i, SOURCE));
            long step = axis < 0 ? 0 : get(i, SOURCE) / layout(source).strides()[axis];
            all[i] = new Demand.Dim(get(i, EXTENT), axis, step, get(i, TARGET), get(i, ENTRY));
        }
        return new Demand(
                source < 0 ? NO_DIMS : layout(source).indexAt(sourceOffset),
                all,
                targetOffset,
                firstEntry,
                steps,
                source < 0 ? fill.in(arguments) : null);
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
            System.arraycopy(dims, FIELDS * i, dims, FIELDS * kept, FIELDS);
            dims[FIELDS * kept + EXTENT] = extent;
            kept++;
        }
        rank = kept;
    }

    /** The innermost dim must pair up adjacent elements, and all others must keep to even positions. */
    private void requireWholeTargetBytes() {
        long positions = targetOffset | (rank > 0 && get(rank - 1, TARGET) == 1 ? get(rank - 1, EXTENT) : 1);
        for (int i = 0; i < rank - 1; i++) {
            positions |= get(i, TARGET);
        }
        Shapes.bytes(op, positions & 1, 4);
    }

    private long[] column(int field, int unitBits) {
        long[] values = rank == 0 ? NO_DIMS : new long[rank];
        for (int i = 0; i < rank; i++) {
            values[i] = Shapes.bytes(op, get(i, field), unitBits);
        }
        return values;
    }

    private long get(int dim, int field) {
        return dims[FIELDS * dim + field];
    }

    /** Notes that the op is a join, with this many rows before its axis. */
    public void joins(boolean stacks, long rows) {
        stack = stacks;
        joinedRows = rows;
    }

    public Move build(int[] phases) {
        return new Move(
                regions,
                phases,
                new Move.Origin(stack, joinedRows, operands[0].spec().type().wholeBytes()));
    }
}
