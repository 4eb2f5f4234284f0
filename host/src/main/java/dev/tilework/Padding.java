package dev.tilework;

import dev.tilework.internal.layout.Arguments;
import dev.tilework.internal.op.PadAmounts;
import java.util.Arrays;
import java.util.Locale;
import java.util.Objects;

/** How much to add before and after each axis, and with what. A negative amount crops. Instances are immutable. */
public final class Padding {
    /** Where the added elements come from; the examples pad {@code 1 2 3} by two on each side. */
    public enum Mode {
        /** {@code v v 1 2 3 v v}. */
        CONSTANT,
        /** {@code 1 1 1 2 3 3 3}. */
        EDGE,
        /** {@code 3 2 1 2 3 2 1}. */
        REFLECT,
        /** {@code 2 3 1 2 3 1 2}. */
        WRAP,
        /** {@code 2 1 1 2 3 3 2}. */
        SYMMETRIC
    }

    final PadAmounts amounts;

    private Padding(long[] pairs, boolean namesEveryAxis, PadAmounts.Border border) {
        amounts = new PadAmounts(pairs, namesEveryAxis, border);
    }

    /** PyTorch's and CANN's order: before and after for the last axis, then for the one before it. The rest get none. */
    public static Padding lastAxisFirst(long... amounts) {
        return new Padding(paired(amounts).clone(), false, PadAmounts.Border.CONSTANT);
    }

    /** NumPy's order: before and after for axis 0, then for axis 1, and so on for every axis. */
    public static Padding numpy(long... amounts) {
        return reordered(paired(amounts), 2, 1);
    }

    /** ONNX's order: the amount before each axis, then the amount after each. */
    public static Padding onnx(long... amounts) {
        return reordered(paired(amounts), 1, amounts.length / 2);
    }

    private static Padding reordered(long[] amounts, int axisStep, int afterStep) {
        long[] pairs = new long[amounts.length];
        for (int axis = 0; axis < pairs.length / 2; axis++) {
            pairs[pairs.length - 2 * axis - 2] = amounts[axis * axisStep];
            pairs[pairs.length - 2 * axis - 1] = amounts[axis * axisStep + afterStep];
        }
        return new Padding(pairs, true, PadAmounts.Border.CONSTANT);
    }

    private static long[] paired(long[] amounts) {
        if (Arguments.given("pad", "amounts", amounts).length % 2 != 0) {
            throw new IllegalArgumentException(
                    "pad: there are " + amounts.length + " amounts; each axis needs two, before and after");
        }
        return amounts;
    }

    /** The same amounts in another mode. */
    public Padding withMode(Mode mode) {
        PadAmounts.Border border = PadAmounts.Border.valueOf(
                Arguments.given("pad", "the mode", mode).name());
        return new Padding(amounts.pairs(), amounts.namesEveryAxis(), border);
    }

    /** The mode, by default constant. */
    public Mode mode() {
        return Mode.valueOf(amounts.border().name());
    }

    @Override
    public boolean equals(Object other) {
        return other instanceof Padding padding
                && Arrays.equals(amounts.pairs(), padding.amounts.pairs())
                && amounts.namesEveryAxis() == padding.amounts.namesEveryAxis()
                && mode() == padding.mode();
    }

    @Override
    public int hashCode() {
        return Objects.hash(Arrays.hashCode(amounts.pairs()), mode());
    }

    @Override
    public String toString() {
        return mode().name().toLowerCase(Locale.ROOT) + " padding " + Arrays.toString(amounts.pairs())
                + ", last axis first";
    }
}
