package dev.tilework.internal.op;

import dev.tilework.internal.layout.Layout;
import dev.tilework.internal.layout.Spec;
import dev.tilework.internal.move.MoveBuilder;
import dev.tilework.internal.move.Step;
import dev.tilework.internal.number.ElementType;
import java.util.List;

/** Copy, cast and ndtri: each element of one input goes through some steps, or none. */
public record Elementwise(String name, List<Step> steps, Spec result) implements Transform {
    /** The result may also be the input reshaped, if it is dense. */
    public static Elementwise copy(String name, Spec result) {
        return new Elementwise(name, List.of(), result);
    }

    public static Elementwise cast(Spec input, ElementType to) {
        List<Step> steps = Conversions.cast("cast", input, to);
        return new Elementwise("cast", steps, steps.isEmpty() ? input : Spec.checked("cast", to, input.shape(), 0));
    }

    public static Elementwise ndtri(Spec input) {
        return new Elementwise("ndtri", List.of(Conversions.ndtri(input)), input);
    }

    public static Elementwise ndtri(Spec input, double mean, double sigma) {
        Step quantile = Conversions.ndtri(input);
        if (!(sigma > 0)) {
            throw new IllegalArgumentException("ndtri: sigma is " + sigma + "; it must be positive");
        }
        if (!Conversions.isFinite(input, mean) || !Conversions.isFinite(input, sigma)) {
            throw new IllegalArgumentException("ndtri: the mean is " + mean + " and sigma " + sigma
                    + "; both must be finite in " + Conversions.workingType(input));
        }
        return new Elementwise("ndtri", List.of(quantile, Conversions.scaled("ndtri", input, sigma, mean)), input);
    }

    @Override
    public List<Spec> results() {
        return List.of(result);
    }

    @Override
    public boolean worksInPlace() {
        return !steps.isEmpty() && steps.getFirst() instanceof Step.Ndtri;
    }

    private record Key(List<Step> steps) {
        @Override
        public boolean equals(Object other) {
            return other instanceof Key key && Step.planAlike(steps, key.steps);
        }

        @Override
        public int hashCode() {
            return steps.size();
        }
    }

    @Override
    public Record key() {
        return new Key(steps);
    }

    @Override
    public void fold(MoveBuilder move) {
        long[] shape = move.layout(0).shape();
        Layout target = move.layout(1).isDense() ? Layout.dense(shape) : move.layout(1);
        move.copy(0, 1).then(move.own(steps)).across(shape, target.strides()).add();
    }
}
