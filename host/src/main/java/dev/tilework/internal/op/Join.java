package dev.tilework.internal.op;

import static java.lang.Math.ceilDiv;

import dev.tilework.internal.layout.Layout;
import dev.tilework.internal.layout.Shapes;
import dev.tilework.internal.layout.Spec;
import dev.tilework.internal.move.MoveBuilder;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/** Concat and stack. */
public final class Join implements Transform {
    private final boolean stack;
    private final Spec[] inputs;
    private final int axis;
    private final Spec result;

    /** Where each input starts along the axis, then the axis's length. A call whose plan is cached never needs these. */
    private volatile long[] knownStarts;

    @SuppressWarnings("ReferenceEquality")
    public Join(boolean stack, Spec[] inputs, int axis) {
        this.stack = stack;
        this.inputs = inputs;
        if (inputs.length == 0) {
            throw new IllegalArgumentException(name() + ": there are no inputs; give at least one");
        }
        if (!stack && inputs[0].rank() == 0) {
            throw new IllegalArgumentException("concat: input 0 is a scalar, which has no axis to join on; use stack");
        }
        this.axis = Shapes.axis(name(), axis, inputs[0].rank() + (stack ? 1 : 0), inputs[0].shape());
        Spec first = Spec.first(inputs, stack ? -1 : this.axis);
        long length = 0;
        for (int i = 0; i < inputs.length; i++) {
            // Tensors of one shape mostly share their spec.
            if (inputs[i] != inputs[Math.max(i - 1, 0)]) {
                first.requireSameKind(name(), i, inputs[i]);
                first.requireSameDims(name(), i, inputs[i], stack ? -1 : this.axis);
            }
            length = lengthOf(i) == Shapes.OPEN ? Shapes.OPEN : Shapes.plus(length, lengthOf(i));
            if (length > Shapes.MAX_ELEMENTS) {
                throw Shapes.tooLarge(name(), "the result");
            }
        }

        long[] shape = stack
                ? Shapes.inserted(first.shape(), this.axis, length)
                : Shapes.with(first.shape(), this.axis, length);
        result = Spec.ofResult(name(), first.type(), shape, first.c0());
    }

    private long lengthOf(int input) {
        return stack ? 1 : inputs[input].shape()[axis];
    }

    private long[] starts() {
        long[] starts = knownStarts;
        if (starts == null) {
            starts = new long[inputs.length + 1];
            for (int i = 0; i < inputs.length; i++) {
                starts[i + 1] = starts[i] + lengthOf(i);
            }
            knownStarts = starts;
        }
        return starts;
    }

    @Override
    public String name() {
        return stack ? "stack" : "concat";
    }

    @Override
    public List<Spec> results() {
        return List.of(result);
    }

    /** The part of the output that an input's stored elements can be copied to as they are. Empty if FRACTAL_NZ blocks do not line up. */
    public Optional<Layout> part(Layout output, int input) {
        long[] starts = starts();
        long start = starts[input];
        long length = starts[input + 1] - start;
        int rank = result.rank();
        if (result.c0() == 0 || axis < rank - 2) {
            return Optional.of(stack ? output.select(axis, start) : output.narrow(axis, start, length));
        }
        long block = block();
        boolean padsWhereOutputDoes = length % block == 0 || start + length == starts[inputs.length];
        if (stack || start % block != 0 || !padsWhereOutputDoes) {
            return Optional.empty();
        }
        return Optional.of(blocks(output, start, length));
    }

    /** FRACTAL_NZ's block size along the join's axis, which must be the height or the width. */
    private long block() {
        return axis == result.rank() - 1 ? result.c0() : Spec.NZ_ROWS;
    }

    private Layout blocks(Layout output, long start, long length) {
        int rank = result.rank();
        return axis == rank - 1
                ? output.narrow(rank - 2, start / block(), ceilDiv(length, block()))
                : output.narrow(rank - 1, start, ceilDiv(length, block()) * block());
    }

    private record JoinKey(int axis) {
        @Override
        public boolean equals(Object other) {
            return other instanceof JoinKey key && axis == key.axis;
        }

        @Override
        public int hashCode() {
            return axis;
        }
    }

    @Override
    public Record key() {
        return new JoinKey(axis);
    }

    @Override
    public void fold(MoveBuilder move) {
        // CANN's rules call the dims before the axis rows.
        move.joins(stack, result.c0() == 0 ? Shapes.product(result.shape(), 0, axis) : 1);
        int target = inputs.length;
        Layout output = move.layout(target);
        // Every plain part has the same strides, so thousands of inputs need no layout each.
        long[] plainStrides = stack ? Shapes.removed(output.strides(), axis) : output.strides();
        for (int i = 0; i < inputs.length; i++) {
            if (result.c0() == 0) {
                move.copy(i, target)
                        .at(starts()[i] * output.strides()[axis])
                        .across(inputs[i].shape(), plainStrides)
                        .add();
            } else {
                addBlocked(move, i);
            }
        }
        if (result.c0() != 0) {
            addPadding(move, output);
        }
    }

    /** Inputs whose blocks line up bring their padding with them. Each stretch of other inputs needs its own. */
    private void addPadding(MoveBuilder move, Layout output) {
        int first = 0;
        for (int i = 0; i <= inputs.length; i++) {
            if (i == inputs.length || part(output, i).isPresent()) {
                long length = starts()[i] - starts()[first];
                if (length > 0) {
                    Spec stretch = result.withShape(Shapes.with(result.shape(), axis, length));
                    Blocked.addPadding(move, inputs.length, stretch, blocks(output, starts()[first], length));
                }
                first = i + 1;
            }
        }
    }

    private void addBlocked(MoveBuilder move, int input) {
        Layout output = move.layout(inputs.length);
        Optional<Layout> part = part(output, input);
        if (part.isPresent()) {
            move.copy(input, inputs.length)
                    .at(part.get().offset() - output.offset())
                    .across(move.layout(input).shape(), part.get().strides())
                    .add();
            return;
        }
        List<Blocked> from = Blocked.axes(move.operand(input));
        List<Blocked> to = Blocked.axes(move.operand(inputs.length));
        long[] shape = inputs[input].shape();
        if (stack) {
            from.add(axis, Blocked.plain(0));
            shape = Shapes.inserted(shape, axis, 1);
        }
        List<List<Span>> spans = new ArrayList<>();
        for (int i = 0; i < shape.length; i++) {
            spans.add(from.get(i).spansInto(to.get(i), i == axis ? starts()[input] : 0, shape[i]));
        }
        Span.addRegions(move, spans, input, inputs.length);
    }
}
