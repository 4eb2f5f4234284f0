package dev.tilework.internal.op;

import dev.tilework.internal.layout.Shapes;
import dev.tilework.internal.layout.Spec;
import dev.tilework.internal.move.MoveBuilder;
import dev.tilework.internal.move.RunArguments;
import dev.tilework.internal.number.Constant;
import dev.tilework.internal.number.Fill;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;

/** Pad, in every mode. A negative amount crops first; the modes that repeat the input then see only what is left. */
public final class Pad implements Transform {
    private final Spec result;
    private final PadAmounts.Border border;

    /** Empty for all bits zero. */
    private final Fill[] fills;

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
        result = Spec.ofResult("pad", input.type(), shape, 0);
        fills = value == null ? RunArguments.NO_FILLS : new Fill[] {value.fill("pad", input.type())};
    }

    private long resolve(long[] shape, int axis, long first, long last) {
        if (Math.max(first, last) > Shapes.MAX_ELEMENTS) {
            throw Shapes.tooLarge("pad", "the amount " + Math.max(first, last));
        }
        if (shape[axis] == Shapes.OPEN) {
            return Shapes.OPEN;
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

    private record PadKey(PadAmounts.Border border, long[] skipped, long[] kept, long[] before, int fills) {
        @Override
        public boolean equals(Object other) {
            return other instanceof PadKey key
                    && border == key.border
                    && Arrays.equals(skipped, key.skipped)
                    && Arrays.equals(kept, key.kept)
                    && Arrays.equals(before, key.before)
                    && fills == key.fills;
        }

        @Override
        public int hashCode() {
            return 31 * Arrays.hashCode(before) + Arrays.hashCode(skipped);
        }
    }

    @Override
    public Record key() {
        return new PadKey(border, skipped, kept, before, fills.length);
    }

    @Override
    public Fill[] fills() {
        return fills;
    }

    @Override
    public void fold(MoveBuilder move) {
        if (border == PadAmounts.Border.CONSTANT) {
            Frame frame = new Frame(result.shape(), skipped, kept, before);
            frame.addInside(frame.cropped(move.copy(0, 1)), move.layout(1).strides());
            frame.addOutside(
                    move,
                    move.own(0, fills.length == 0 ? Fill.ZERO : fills[0], 1),
                    1,
                    0,
                    move.layout(1).strides());
            return;
        }
        List<List<Span>> spans = new ArrayList<>();
        for (int i = 0; i < kept.length; i++) {
            RepeatedAxis axis =
                    new RepeatedAxis(skipped[i], kept[i], move.layout(1).strides()[i]);
            spans.add(axis.spans(border, before[i], result.shape()[i]));
        }
        Span.addRegions(move, spans, 0, 1);
    }
}
