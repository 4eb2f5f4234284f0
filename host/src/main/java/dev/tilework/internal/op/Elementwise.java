package dev.tilework.internal.op;

import dev.tilework.internal.layout.Spec;
import dev.tilework.internal.move.MoveBuilder;
import dev.tilework.internal.move.Step;
import dev.tilework.internal.number.ElementType;
import java.util.List;

/**
 * Copy, cast and ndtri: each element of one input goes through some steps, or none. The padding of FRACTAL_NZ stays zero.
 *
 * @param entryAxis the axis along which a scale's entries lie, or -1
 */
public record Elementwise(String name, List<Step> steps, int entryAxis, Spec result) implements Transform {
    private Elementwise(String name, List<Step> steps, Spec result) {
        this(name, steps, -1, result);
    }

    public static Elementwise copy(String name, Spec result) {
        return new Elementwise(name, List.of(), result);
    }

    public static Elementwise cast(Spec input, ElementType to) {
        List<Step> steps = Conversions.cast("cast", input, to);
        return new Elementwise("cast", steps, steps.isEmpty() ? input : Spec.ofResult("cast", to, input.shape(), 0));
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

    private record ElementwiseKey(List<Step> steps, int entryAxis) {
        @Override
        public boolean equals(Object other) {
            return other instanceof ElementwiseKey key
                    && entryAxis == key.entryAxis
                    && Step.planAlike(steps, key.steps);
        }

        @Override
        public int hashCode() {
            return steps.size();
        }
    }

    @Override
    public Record key() {
        return new ElementwiseKey(steps, entryAxis);
    }

    @Override
    public void fold(MoveBuilder move) {
        if (result.c0() == 0 || steps.isEmpty()) {
            addOuter(move, move.layout(0).rank()).add();
            return;
        }
        long width = result.shape()[result.rank() - 1];
        addBlocks(move, 0, width / result.c0(), result.c0());
        addBlocks(move, width / result.c0(), 1, width % result.c0());
        Blocked.addPadding(move, 1);
    }

    private MoveBuilder addOuter(MoveBuilder move, int axes) {
        move.copy(0, 1).then(move.own(steps));
        for (int axis = 0; axis < axes; axis++) {
            move.along(
                    axis, 1, move.layout(0).shape()[axis], move.layout(1).strides()[axis], axis == entryAxis ? 1 : 0);
        }
        return move;
    }

    /** Adds the first {@code columns} columns of some FRACTAL_NZ blocks, without the rows of padding. */
    private void addBlocks(MoveBuilder move, long first, long blocks, long columns) {
        int rank = result.rank();
        long[] strides = move.layout(1).strides();
        long perColumn = entryAxis == rank - 1 ? 1 : 0;
        addOuter(move, rank - 2)
                .skip(rank - 2, first)
                .at(first * strides[rank - 2])
                .fromEntry(first * result.c0() * perColumn)
                .along(rank - 2, 1, blocks, strides[rank - 2], result.c0() * perColumn)
                .along(rank - 1, 1, result.shape()[rank - 2], strides[rank - 1], entryAxis == rank - 2 ? 1 : 0)
                .along(rank, 1, columns, strides[rank], perColumn)
                .add();
    }
}
