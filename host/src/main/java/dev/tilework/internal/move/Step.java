package dev.tilework.internal.move;

import dev.tilework.internal.number.ElementType;
import dev.tilework.internal.number.Scaling;
import java.util.ArrayList;
import java.util.List;

/**
 * One function of an element. It rounds to its own result type, so a chain of steps has the same bits fused or not. The
 * records spell out {@code equals}, because linking the generated one would add tens of milliseconds to a first op.
 */
public sealed interface Step {
    /** The most steps in one region. A view that would have more is stored first, so that repeated conversions do not get ever slower. */
    int MAX_CHAIN = 8;

    ElementType from();

    default ElementType to() {
        return from();
    }

    /** How many sets of constants the step has. Only a scale along an axis has more than one. */
    default int entries() {
        return 1;
    }

    /** True if the two steps differ at most in their constants, and so can share a plan. */
    default boolean plansLike(Step other) {
        return equals(other);
    }

    static boolean planAlike(List<Step> first, List<Step> second) {
        boolean alike = first.size() == second.size();
        for (int i = 0; alike && i < first.size(); i++) {
            alike = first.get(i).plansLike(second.get(i));
        }
        return alike;
    }

    static List<Step> chained(List<Step> first, List<Step> second) {
        if (first.isEmpty() || second.isEmpty()) {
            return first.isEmpty() ? second : first;
        }
        List<Step> all = new ArrayList<>(first.size() + second.size());
        all.addAll(first);
        all.addAll(second);
        return all;
    }

    /** How many of the steps have several entries. A region has one set of entry strides, so it allows at most one such step. */
    static int withEntries(List<Step> steps) {
        int count = 0;
        for (int i = 0; i < steps.size(); i++) {
            count += steps.get(i).entries() > 1 ? 1 : 0;
        }
        return count;
    }

    /** A step with three constants for each entry, which a run may bring. */
    sealed interface Parametric extends Step {
        Argument<Scaling> constants();

        Parametric with(Argument<Scaling> others);

        default Scaling scaling(RunArguments arguments) {
            return constants().in(arguments.scalings());
        }
    }

    /** Converts between two different types, neither of them complex. */
    record Cast(ElementType from, ElementType to) implements Step {
        @Override
        public boolean equals(Object other) {
            return other instanceof Cast cast && from.equals(cast.from) && to.equals(cast.to);
        }

        @Override
        public int hashCode() {
            return 31 * from.hashCode() + to.hashCode();
        }
    }

    /**
     * {@code fma(x - mean, scale, shift)}, in float64 for float64 and otherwise in float32. A mean of 0 and a shift of -0
     * change no bit, so this one form is both {@code scaled} and {@code normalized}.
     *
     * @param entries how many sets of constants there are; a region says which an element takes
     */
    record Scale(ElementType from, int entries, Argument<Scaling> constants) implements Parametric {
        public Scale(ElementType from, Scaling scaling) {
            this(from, scaling.entries(), new Argument.Fixed<>(scaling));
        }

        @Override
        public Scale with(Argument<Scaling> others) {
            return new Scale(from, entries, others);
        }

        /** Whether it works in float64. */
        public boolean isWide() {
            return from.bits() == Long.SIZE;
        }

        @Override
        public boolean plansLike(Step other) {
            return other instanceof Scale scale && from.equals(scale.from) && entries == scale.entries;
        }

        @Override
        public boolean equals(Object other) {
            return other instanceof Scale scale && plansLike(scale) && constants.equals(scale.constants);
        }

        @Override
        public int hashCode() {
            return 31 * constants.hashCode() + entries;
        }
    }

    /**
     * Brings a float or an integer into a range, in which -0 is below 0. The constants are its least value, its greatest, and what a NaN
     * becomes, so this one form is both {@code clamped} and {@code nanAs}. Floats work in the type that a {@link Scale} does.
     */
    record Clamp(ElementType from, Argument<Scaling> constants) implements Parametric {
        public Clamp(ElementType from, double least, double greatest, double ifNan) {
            this(from, new Argument.Fixed<>(new Scaling(least, greatest, ifNan)));
        }

        @Override
        public Clamp with(Argument<Scaling> others) {
            return new Clamp(from, others);
        }

        @Override
        public boolean plansLike(Step other) {
            return other instanceof Clamp clamp && from.equals(clamp.from);
        }

        @Override
        public boolean equals(Object other) {
            return other instanceof Clamp clamp && plansLike(clamp) && constants.equals(clamp.constants);
        }

        @Override
        public int hashCode() {
            return constants.hashCode();
        }
    }

    /** Rounds a float to the nearest integer, with ties to even. */
    record Round(ElementType from) implements Step {
        @Override
        public boolean equals(Object other) {
            return other instanceof Round round && from.equals(round.from);
        }

        @Override
        public int hashCode() {
            return from.hashCode();
        }
    }

    /** The inverse of the standard normal CDF, for floats of 16 bits or more. */
    record Ndtri(ElementType from) implements Step {
        @Override
        public boolean equals(Object other) {
            return other instanceof Ndtri ndtri && from.equals(ndtri.from);
        }

        @Override
        public int hashCode() {
            return from.hashCode();
        }
    }
}
