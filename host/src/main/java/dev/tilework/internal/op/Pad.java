package dev.tilework.internal.op;

import dev.tilework.internal.layout.Layout;
import dev.tilework.internal.layout.Shapes;
import dev.tilework.internal.number.Constant;
import dev.tilework.internal.number.Fill;
import dev.tilework.internal.plan.Box;
import dev.tilework.internal.plan.CopyProblem;
import dev.tilework.internal.plan.PadProblem;
import dev.tilework.internal.plan.Problem;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.Optional;

/** Pad, in every mode. A negative amount crops first; the modes that repeat the input then see only what is left. */
public final class Pad implements Operation {
    private final Spec result;
    private final PadAmounts.Border border;
    private final Fill fill;
    private final long[] skipped;
    private final long[] kept;
    private final long[] before;

    /** A null value means all bits zero. */
    public Pad(Spec input, PadAmounts amounts, Constant value) {
        input.requirePlain("pad");
        long[] shape = input.shape().clone();
        long[] pairs = amounts.pairs();
        int rank = shape.length;
        if (pairs.length / 2 > rank || (amounts.namesEveryAxis() && pairs.length / 2 != rank)) {
            throw new IllegalArgumentException("pad: there are amounts for " + pairs.length / 2 + " axes, but shape "
                    + Shapes.text(shape) + " has " + rank);
        }
        border = amounts.border();
        if (value != null && border != PadAmounts.Border.CONSTANT) {
            throw new IllegalArgumentException("pad: only the constant mode takes a value, not " + modeName());
        }
        skipped = new long[rank];
        kept = shape.clone();
        before = new long[rank];
        for (int pair = 0; pair < pairs.length / 2; pair++) {
            int axis = rank - 1 - pair;
            shape[axis] = resolve(input.shape(), axis, pairs[2 * pair], pairs[2 * pair + 1]);
        }
        result = Spec.checked("pad", input.type(), shape, 0);
        fill = value == null ? Fill.ZERO : value.fill("pad", input.type());
    }

    private long resolve(long[] shape, int axis, long first, long last) {
        if (Math.max(first, last) > Shapes.MAX_ELEMENTS) {
            throw Shapes.tooLarge("pad", "the amount " + Math.max(first, last));
        }
        if (Math.min(first, last) < -shape[axis] || first + last < -shape[axis]) {
            throw new IllegalArgumentException("pad: (" + first + ", " + last + ") crops more than the " + shape[axis]
                    + " elements of axis " + axis + " in shape " + Shapes.text(shape));
        }
        skipped[axis] = Math.max(-first, 0);
        before[axis] = Math.max(first, 0);
        kept[axis] = shape[axis] - skipped[axis] - Math.max(-last, 0);
        if (border != PadAmounts.Border.CONSTANT && kept[axis] == 0 && Math.max(first, last) > 0) {
            throw new IllegalArgumentException(
                    "pad: the " + modeName() + " mode repeats the input, but nothing is left of axis " + axis
                            + " in shape " + Shapes.text(shape));
        }
        return shape[axis] + first + last;
    }

    private String modeName() {
        return border.name().toLowerCase(Locale.ROOT);
    }

    @Override
    public String name() {
        return "pad";
    }

    @Override
    public List<Spec> results() {
        return List.of(result);
    }

    /** The view of the output that holds the whole input, if this is a constant pad that crops nothing. */
    public Optional<Layout> interior(Layout output, Spec input) {
        if (border != PadAmounts.Border.CONSTANT || !Arrays.equals(kept, input.shape())) {
            return Optional.empty();
        }
        return Optional.of(new Layout(kept, output.strides(), output.offset() + dot(before, output.strides())));
    }

    @Override
    public Problem fold(Layout[] operands, int[] phases) {
        return border == PadAmounts.Border.CONSTANT ? foldConstant(operands, phases) : foldRepeating(operands, phases);
    }

    /** Folds only the fill, for an input that is already in place. */
    public Problem foldBorder(Layout[] operands, int[] phases) {
        return foldConstant(operands, phases).asBoxes(false);
    }

    private PadProblem foldConstant(Layout[] operands, int[] phases) {
        long[] from = operands[0].strides();
        long[] to = operands[1].strides();
        boolean fillOnly = Shapes.product(kept, 0, kept.length) == 0;
        List<PadProblem.Axis> axes = new ArrayList<>();
        PadProblem.Axis inner = new PadProblem.Axis(1, 0, 1, 1, 1);
        for (int i = kept.length - 1; i >= 0; i--) {
            long extent = result.shape()[i];
            // Where nothing is read, the axes need only line up in the target.
            PadProblem.Axis axis = fillOnly
                    ? new PadProblem.Axis(extent, 0, extent, to[i], to[i])
                    : new PadProblem.Axis(extent, before[i], kept[i], from[i], to[i]);
            if (extent == 1) {
                continue;
            }
            long size = inner.extent();
            if (!inner.isPadded()
                    && (axis.kept() == 1 || axis.sourceStride() == size * inner.sourceStride())
                    && axis.targetStride() == size * inner.targetStride()) {
                inner = new PadProblem.Axis(
                        extent * size,
                        axis.before() * size,
                        axis.kept() * size,
                        inner.sourceStride(),
                        inner.targetStride());
            } else {
                axes.addFirst(inner);
                inner = axis;
            }
        }
        axes.addFirst(inner);
        if (operands[1].count() == 0) {
            return new PadProblem(
                    List.of(new PadProblem.Axis(0, 0, 0, 1, 1)),
                    0,
                    fill,
                    result.type().wholeBytes(),
                    phases);
        }
        PadProblem.Axis row = axes.removeLast();
        axes.replaceAll(axis -> new PadProblem.Axis(
                axis.extent(),
                axis.before(),
                axis.kept(),
                axis.kept() == 1 ? 0 : bytes(axis.sourceStride()),
                bytes(axis.targetStride())));
        axes.add(new PadProblem.Axis(bytes(row.extent()), bytes(row.before()), fillOnly ? 0 : bytes(row.kept()), 1, 1));
        return new PadProblem(
                axes,
                fillOnly ? 0 : bytes(dot(skipped, from)),
                fill,
                result.type().wholeBytes(),
                phases);
    }

    private Problem foldRepeating(Layout[] operands, int[] phases) {
        List<List<Span>> spans = new ArrayList<>();
        for (int i = 0; i < kept.length; i++) {
            RepeatedAxis axis = new RepeatedAxis(
                    skipped[i], kept[i], operands[0].strides()[i], operands[1].strides()[i]);
            spans.add(axis.spans(border, before[i], result.shape()[i]));
        }
        List<Box> boxes = new ArrayList<>();
        Span.addBoxes(boxes, "pad", spans, 0, 1, result.type().bits());
        return new CopyProblem(boxes, result.type().wholeBytes(), phases);
    }

    private long bytes(long elements) {
        return Shapes.bytes("pad", elements, result.type().bits());
    }

    private static long dot(long[] indices, long[] strides) {
        long sum = 0;
        for (int i = 0; i < indices.length; i++) {
            sum += indices[i] * strides[i];
        }
        return sum;
    }
}
