package dev.tilework.internal.runtime;

import dev.tilework.internal.layout.Overlap;
import dev.tilework.internal.layout.Shapes;
import dev.tilework.internal.layout.Spec;
import java.util.BitSet;
import java.util.List;

/** What memory must be like to take a result. */
public final class OutputRules {
    /** With more pairs of an output and another operand, sorting them first is faster than comparing each. */
    private static final int FEW_PAIRS = 256;

    private OutputRules() {}

    public static void check(String op, List<Spec> results, Handle[] inputs, Handle[] outputs, boolean inPlace) {
        boolean few = outputs.length < 3 || (long) outputs.length * (inputs.length + outputs.length) <= FEW_PAIRS;
        BitSet suspects = few ? null : Footprint.overlapping(inputs, outputs);
        for (int i = 0; i < outputs.length; i++) {
            Handle out = outputs[i];
            boolean apart = suspects != null && !suspects.get(i);
            checkForm(op, results.get(i), outputs, i);
            for (int input = 0; !apart && input < inputs.length; input++) {
                if (overlap(inputs[input], out) && !(inPlace && coincide(inputs[input], out))) {
                    throw refusal(
                            op,
                            i,
                            outputs,
                            " overlaps input " + input
                                    + (inPlace ? " without being exactly the same view" : "; write to other memory"));
                }
            }
            for (int earlier = 0; !apart && earlier < i; earlier++) {
                if (overlap(outputs[earlier], out)) {
                    throw refusal(op, i, outputs, " overlaps out " + earlier);
                }
            }
        }
    }

    /** The rules for one output by itself. */
    public static void checkForm(String op, Spec result, Handle[] outputs, int i) {
        Handle out = outputs[i];
        if (!out.spec().sameAs(result)) {
            throw refusal(op, i, outputs, " is " + out.spec() + ", but the result is " + result);
        }
        if (out.view().isConverted()) {
            throw refusal(op, i, outputs, " is a converted view, which is read-only");
        }
        if (out.storage().buffer().isReadOnly()) {
            throw refusal(op, i, outputs, " is read-only");
        }
        if (Overlap.within(out.layout())) {
            throw refusal(
                    op,
                    i,
                    outputs,
                    " overlaps itself: shape " + Shapes.text(out.layout().shape()) + " has strides "
                            + Shapes.text(out.layout().strides()));
        }
    }

    private static IllegalArgumentException refusal(String op, int index, Handle[] outputs, String why) {
        return new IllegalArgumentException(op + ": " + label("out", index, outputs.length) + why);
    }

    static String label(String role, int index, int count) {
        return count == 1 && role.equals("out") ? role : role + " " + index;
    }

    static boolean overlap(Handle first, Handle second) {
        if (first.sources() != null) {
            for (Handle source : first.sources()) {
                if (overlap(source, second)) {
                    return true;
                }
            }
            return false;
        }
        Storage one = first.storage();
        Storage other = second.storage();
        if (one != other
                && !((one.isBorrowed() || other.isBorrowed()) && one.buffer().overlaps(other.buffer()))) {
            return false;
        }
        return Overlap.between(
                first.layout(),
                first.view().storedType().bits(),
                second.layout(),
                second.view().storedType().bits(),
                other.buffer().address() - one.buffer().address());
    }

    private static boolean coincide(Handle first, Handle second) {
        return first.sources() == null
                && first.storage().buffer().address() + first.byteOffset()
                        == second.storage().buffer().address() + second.byteOffset()
                && first.view().storedType().bits()
                        == second.view().storedType().bits()
                && first.layout().walksLike(second.layout());
    }
}
