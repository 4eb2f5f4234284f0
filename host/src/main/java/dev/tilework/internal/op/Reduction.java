package dev.tilework.internal.op;

import dev.tilework.internal.layout.Shapes;
import dev.tilework.internal.layout.Spec;
import dev.tilework.internal.move.MoveBuilder;
import dev.tilework.internal.move.Reduce;
import dev.tilework.internal.move.RunArguments;
import dev.tilework.internal.move.View;
import dev.tilework.internal.move.Work;
import dev.tilework.internal.number.ElementType;
import java.util.Arrays;
import java.util.List;

/** Pooling, L2 normalisation, max, argmax and position ids. A mask, if any, is the second input. */
public record Reduction(String name, Reduce.Kind kind, int axis, Spec result) implements Operation {
    /** A GPU numbers the lines in 31 bits. */
    private static final long MAX_LINES = 1L << 30;

    public static Reduction pool(Spec input, Spec mask, Reduce.Kind kind) {
        long[] shape = input.shape();
        mask.requirePlain("pool");
        if (shape.length != 3 || !mask.admits(mask.withShape(Arrays.copyOf(shape, 2)))) {
            throw new IllegalArgumentException("pool: the input has shape " + Shapes.text(shape) + " and the mask "
                    + Shapes.text(mask.shape()) + "; they must be [items, length, width] and [items, length]");
        }
        requireReal("pool", "the mask's dtype", mask);
        return of("pool", kind, input, 1);
    }

    public static Reduction positionIds(Spec mask) {
        if (mask.rank() != 2) {
            throw new IllegalArgumentException("positionIds: the mask has shape " + Shapes.text(mask.shape())
                    + "; this needs one of [items, length]");
        }
        return of("positionIds", Reduce.Kind.NUMBER, mask, 1);
    }

    /** For an op whose mask, if it has one, has been checked. */
    public static Reduction of(String op, Reduce.Kind kind, Spec input, int axis) {
        input.requirePlain(op);
        requireReal(op, "dtype", input);
        long[] shape = input.shape();
        int at = Shapes.axis(op, axis, shape.length, shape);
        if ((kind == Reduce.Kind.MEAN || kind == Reduce.Kind.NORMALIZE)
                && input.type().kind() != ElementType.NumberKind.FLOAT) {
            throw new IllegalArgumentException(
                    op + ": dtype " + input.type() + " is not a float; convert first, as with as(DType.FLOAT32)");
        }
        long[] others = Shapes.removed(shape, at);
        if (Shapes.product(others, 0, others.length) > MAX_LINES) {
            throw new IllegalArgumentException(op + ": shape " + Shapes.text(shape) + " has over 2^30 lines along axis "
                    + at + ", which is the limit; take slices");
        }
        ElementType type = kind.givesPositions() ? ElementType.INT64 : input.type();
        return new Reduction(op, kind, at, new Spec(type, kind.keepsAxis() ? shape : others, 0));
    }

    /** Argmax or max, which have no answer for an empty axis. */
    public static Reduction search(String op, Reduce.Kind kind, Spec input, int axis) {
        Reduction search = of(op, kind, input, axis);
        if (input.shape()[search.axis] == 0) {
            throw new IllegalArgumentException(op + ": axis " + search.axis + " of shape " + Shapes.text(input.shape())
                    + " is empty, so it has no greatest element");
        }
        return search;
    }

    private static void requireReal(String op, String role, Spec input) {
        if (input.type().kind() == ElementType.NumberKind.COMPLEX
                || input.type().bits() < Byte.SIZE) {
            throw new IllegalArgumentException(
                    op + ": " + role + " " + input.type() + " is not supported; use a real type of 8 bits or more");
        }
    }

    @Override
    public List<Spec> results() {
        return List.of(result);
    }

    @Override
    public boolean worksInPlace() {
        return kind == Reduce.Kind.NORMALIZE;
    }

    /**
     * True if an input can be read without being stored first. The values must be strided, in whole bytes. A mask is tested for
     * zero by its bits, so it must be unconverted, and not a float of 8 bits or fewer.
     */
    public static boolean reads(int input, View view) {
        ElementType type = view.storedType();
        return input == 0
                ? !view.isDerived() && type.bits() >= Byte.SIZE
                : !view.isConverted() && (type.format() == null || type.bits() > Byte.SIZE);
    }

    private record ReductionKey(Reduce.Kind kind, int axis) {
        @Override
        public boolean equals(Object other) {
            return other instanceof ReductionKey key && kind == key.kind && axis == key.axis;
        }

        @Override
        public int hashCode() {
            return 31 * axis + kind.ordinal();
        }
    }

    @Override
    public Record key() {
        return new ReductionKey(kind, axis);
    }

    @Override
    public Work work(View[] operands, int[] phases, RunArguments arguments) {
        return Shapes.product(result.shape(), 0, result.rank()) == 0
                ? new MoveBuilder(name, operands).build(phases)
                : Reduce.of(kind, axis, operands, arguments);
    }
}
