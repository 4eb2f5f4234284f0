package dev.tilework.internal.op;

import static java.lang.Math.ceilDiv;

import dev.tilework.internal.layout.Layout;
import dev.tilework.internal.layout.Shapes;
import dev.tilework.internal.plan.Box;
import dev.tilework.internal.plan.BoxBuilder;
import dev.tilework.internal.plan.ConcatProblem;
import dev.tilework.internal.plan.CopyProblem;
import dev.tilework.internal.plan.Problem;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;
import java.util.Optional;

/** Concat and stack. */
public final class Join implements Operation {
    private final boolean stack;
    private final Spec[] inputs;
    private final int axis;
    private final Spec result;

    /** Where each input starts along the axis, then the axis's length. */
    private final long[] starts;

    public Join(boolean stack, Spec[] inputs, int axis) {
        this.stack = stack;
        this.inputs = inputs;
        if (inputs.length == 0) {
            throw new IllegalArgumentException(name() + ": there are no inputs; give at least one");
        }
        Spec first = inputs[0];
        if (!stack && first.rank() == 0) {
            throw new IllegalArgumentException("concat: input 0 is a scalar, which has no axis to join on; use stack");
        }
        this.axis = Shapes.axis(name(), axis, first.rank() + (stack ? 1 : 0), first.shape());
        starts = new long[inputs.length + 1];
        for (int i = 0; i < inputs.length; i++) {
            first.requireSameKind(name(), i, inputs[i]);
            first.requireSameDims(name(), i, inputs[i], stack ? -1 : this.axis);
            starts[i + 1] = starts[i] + (stack ? 1 : inputs[i].shape()[this.axis]);
            if (starts[i + 1] > Shapes.MAX_ELEMENTS) {
                throw Shapes.tooLarge(name(), "the result");
            }
        }
        long length = starts[inputs.length];
        long[] shape = stack
                ? Shapes.inserted(first.shape(), this.axis, length)
                : Shapes.with(first.shape(), this.axis, length);
        result = Spec.checked(name(), first.type(), shape, first.c0());
    }

    @Override
    public String name() {
        return stack ? "stack" : "concat";
    }

    @Override
    public List<Spec> results() {
        return List.of(result);
    }

    /** The view of the output where an input's stored elements land, if they stay together as they are stored. */
    public Optional<Layout> part(Layout output, int input) {
        long start = starts[input];
        long length = starts[input + 1] - start;
        int rank = result.rank();
        if (result.c0() == 0 || axis < rank - 2) {
            return Optional.of(stack ? output.select(axis, start) : output.narrow(axis, start, length));
        }
        boolean alongWidth = axis == rank - 1;
        long block = alongWidth ? result.c0() : Spec.NZ_ROWS;
        boolean padsWhereOutputDoes = length % block == 0 || start + length == starts[inputs.length];
        if (stack || start % block != 0 || !padsWhereOutputDoes) {
            return Optional.empty();
        }
        return Optional.of(
                alongWidth
                        ? output.narrow(rank - 2, start / block, ceilDiv(length, block))
                        : output.narrow(rank - 1, start, ceilDiv(length, block) * block));
    }

    @Override
    public Problem fold(Layout[] operands, int[] phases) {
        Problem matrices = result.c0() == 0 ? asMatrices(operands, phases) : null;
        return matrices != null ? matrices : foldExcept(new BitSet(), operands, phases);
    }

    /** Folds the copy of those inputs that are not already in place. */
    public Problem foldExcept(BitSet placed, Layout[] operands, int[] phases) {
        int target = inputs.length;
        Layout output = operands[target];
        int bits = result.type().bits();
        List<Box> boxes = new ArrayList<>();
        for (int i = placed.nextClearBit(0); i < inputs.length; i = placed.nextClearBit(i + 1)) {
            Optional<Layout> part = part(output, i);
            if (part.isPresent()) {
                BoxBuilder.copying(i, target)
                        .offset(0, part.get().offset() - output.offset())
                        .dims(
                                operands[i].shape(),
                                operands[i].strides(),
                                part.get().strides())
                        .addTo(boxes, name(), bits);
            } else {
                addReblocked(boxes, operands, i);
            }
        }
        if (result.c0() != 0 && part(output, inputs.length - 1).isEmpty()) {
            Blocked.addPadding(boxes, name(), result, output, target);
        }
        return new CopyProblem(boxes, result.type().wholeBytes(), phases);
    }

    private void addReblocked(List<Box> boxes, Layout[] operands, int input) {
        List<Blocked> from = Blocked.axes(inputs[input], operands[input]);
        List<Blocked> to = Blocked.axes(result, operands[inputs.length]);
        long[] shape = inputs[input].shape();
        if (stack) {
            from.add(axis, Blocked.plain(0));
            shape = Shapes.inserted(shape, axis, 1);
        }
        List<List<Span>> spans = new ArrayList<>();
        for (int i = 0; i < shape.length; i++) {
            spans.add(from.get(i).spansInto(to.get(i), i == axis ? starts[input] : 0, shape[i]));
        }
        Span.addBoxes(boxes, name(), spans, input, inputs.length, result.type().bits());
    }

    /** Null unless each operand is rows of one contiguous run, at one stride. */
    private ConcatProblem asMatrices(Layout[] operands, int[] phases) {
        Layout output = operands[inputs.length];
        long rows = output.count() == 0 ? 0 : Shapes.product(result.shape(), 0, axis);
        long inner = Shapes.product(result.shape(), axis + 1, result.rank());
        long targetStride = rowStride(output, inner * starts[inputs.length]);
        if (targetStride == Layout.IRREGULAR) {
            return null;
        }
        int used = 0;
        for (int i = 0; i < inputs.length; i++) {
            used += operands[i].count() > 0 ? 1 : 0;
        }
        int[] sources = new int[used];
        long[] columns = new long[used + 1];
        long[] strides = new long[used];
        used = 0;
        for (int i = 0; i < inputs.length; i++) {
            if (operands[i].count() > 0) {
                long width = inner * (starts[i + 1] - starts[i]);
                long stride = rowStride(operands[i], width);
                if (stride == Layout.IRREGULAR) {
                    return null;
                }
                sources[used] = i;
                strides[used] = bytes(stride);
                columns[used + 1] = columns[used] + bytes(width);
                used++;
            }
        }
        long rowBytes = used == 0 ? 0 : bytes(targetStride);
        return new ConcatProblem(stack, result.type().wholeBytes(), rows, sources, columns, strides, rowBytes, phases);
    }

    private long rowStride(Layout layout, long width) {
        if (layout.isDense()) {
            // One packed input of odd width is still whole bytes as a single run.
            return inputs.length == 1 && width * result.type().bits() % 8 != 0 ? Layout.IRREGULAR : width;
        }
        return layout.isDenseFrom(axis) ? layout.strideOver(0, axis, width) : Layout.IRREGULAR;
    }

    private long bytes(long elements) {
        return Shapes.bytes(name(), elements, result.type().bits());
    }
}
