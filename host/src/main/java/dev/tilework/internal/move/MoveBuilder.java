package dev.tilework.internal.move;

import dev.tilework.internal.layout.Layout;
import dev.tilework.internal.number.Fill;
import java.util.ArrayList;
import java.util.List;

/**
 * Collects an op's regions, one at a time: {@link #copy} or {@link #fill}, then its offsets and dims in elements, then
 * {@link #add}.
 */
public final class MoveBuilder {
    private final String op;
    private final View[] operands;
    private final RunArguments arguments;
    private final List<Region> regions = new ArrayList<>();
    private final Dims dims = new Dims();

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
        dims.sourceOffset = operands[from].skippedHalf();
        dims.firstEntry = operands[from].firstEntry();
        if (operands[from].isDerived()) {
            numberOperands();
            dims.sourceOffset = layout(from).offset();
            resamples = operands[from].isSampled();
            indexing = operands[from].indexing();
        }
        if (resamples) {
            resampled = resampled == null ? new ResampledBuilder(moreOperands) : resampled;
            resampled.start(operands[from].sampling());
        } else if (indexing != null) {
            dims.indexOffset =
                    indexing.lookup() == null ? 0 : indexing.indices().offset();
            dims.positionOffset =
                    indexing.gaps() == null ? 0 : indexing.positions().offset();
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
        dims.from(0, 0, 0);
        resamples = false;
        indexing = null;
        return this;
    }

    /** Moves the region's start in the target. */
    public MoveBuilder at(long offset) {
        dims.targetOffset += offset;
        return this;
    }

    /** Moves the region's start along a stored axis of the source. */
    public MoveBuilder skip(int axis, long indices) {
        dims.sourceOffset += indices * layout(source).strides()[axis];
        dims.firstEntry += indices * operands[source].entryStride(axis);
        dims.indexOffset += indices * indexStride(axis);
        dims.positionOffset += indices * positionStride(axis);
        if (resamples) {
            resampled.skip(axis, indices);
        }
        return this;
    }

    /** Moves the region's start among the entries of the steps that {@link #then} added. */
    public MoveBuilder fromEntry(long entry) {
        dims.firstEntry += entry;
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
        } else if (step == 0) {
            dims.add(extent, 0, targetStride, entries);
        } else {
            dims.add(
                    extent, sourceStride, targetStride, entries, step * indexStride(axis), step * positionStride(axis));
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
        dims.add(extent, targetStride, targetStride, 0);
        return this;
    }

    /** Ends the region. An empty one is dropped, and one that would write half a byte is refused. */
    public void add() {
        if (dims.isEmpty()) {
            return;
        }
        if (resamples) {
            resampled.addTo(
                    regions,
                    source,
                    steps,
                    target,
                    new ResampledBuilder.Corner(dims.sourceOffset, dims.targetOffset, dims.firstEntry));
        } else if (indexing != null) {
            Indexing.Gaps gaps = indexing.gaps();
            Source.Filled gap = gaps == null
                    ? null
                    : new Source.Filled(arguments.gap(gapNumbers[source], gaps.fill()), 2 * Long.BYTES);
            regions.add(dims.toRegion(operands[source], source, moreOperands[source], gap, steps, target));
        } else {
            int bits = operands[target].spec().type().bits();
            regions.add(dims.toRegion(op, source < 0 ? fill : new Source.Strided(source), steps, target, bits));
        }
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
