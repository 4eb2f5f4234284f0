package dev.tilework.internal.op;

import dev.tilework.internal.layout.Spec;
import dev.tilework.internal.move.MoveBuilder;
import dev.tilework.internal.move.Step;
import dev.tilework.internal.number.ElementType;
import java.util.List;

/**
 * A graph's cast, scale or ndtri. Unlike the eager ones it takes FRACTAL_NZ, whose padding stays zero.
 *
 * @param entryAxis the axis along which a scale's entries lie, or -1
 */
public record Mapping(String name, List<Step> steps, int entryAxis, Spec result) implements Transform {
    public static Mapping cast(Spec input, ElementType to) {
        List<Step> steps = Conversions.cast("cast", plain(input), to);
        return new Mapping("cast", steps, -1, Spec.checked("cast", to, input.shape(), input.c0()));
    }

    public static Mapping ndtri(Spec input) {
        return new Mapping("ndtri", List.of(Conversions.ndtri(plain(input))), -1, input);
    }

    public static Mapping scaled(Spec input, double scale, double shift) {
        return scale("scaled", Conversions.scaled("scaled", plain(input), scale, shift), input, -1);
    }

    public static Mapping scaled(Spec input, int axis, double[] scale, double[] shift) {
        return scale("scaled", Conversions.scaled(plain(input), axis, scale, shift), input, axis);
    }

    public static Mapping normalized(Spec input, int axis, double[] mean, double[] std) {
        return scale("normalized", Conversions.normalized(plain(input), axis, mean, std), input, axis);
    }

    private static Mapping scale(String name, Step.Scale scale, Spec input, int axis) {
        return new Mapping(name, List.of(scale), scale.entries() > 1 ? Math.floorMod(axis, input.rank()) : -1, input);
    }

    private static Spec plain(Spec input) {
        return input.c0() == 0 ? input : new Spec(input.type(), input.shape(), 0);
    }

    @Override
    public List<Spec> results() {
        return List.of(result);
    }

    /** Only graphs run this, and they keep their own plans. */
    @Override
    public Record key() {
        return null;
    }

    @Override
    public void fold(MoveBuilder move) {
        int rank = result.rank();
        if (result.c0() == 0) {
            addOuter(move, rank).add();
            return;
        }
        long width = result.shape()[rank - 1];
        addBlocks(move, 0, width / result.c0(), result.c0());
        addBlocks(move, width / result.c0(), 1, width % result.c0());
        Blocked.addPadding(move, 1);
    }

    private MoveBuilder addOuter(MoveBuilder move, int axes) {
        move.copy(0, 1).then(steps);
        for (int axis = 0; axis < axes; axis++) {
            move.along(axis, 1, result.shape()[axis], move.layout(1).strides()[axis], axis == entryAxis ? 1 : 0);
        }
        return move;
    }

    /** The first {@code columns} of each of some blocks, down to the last row. */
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
