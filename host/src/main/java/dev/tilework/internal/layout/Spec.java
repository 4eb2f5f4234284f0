package dev.tilework.internal.layout;

import static java.lang.Math.ceilDiv;

import dev.tilework.internal.number.ElementType;
import java.util.Arrays;

/**
 * A value's dtype, shape and storage format, without memory or strides.
 *
 * @param c0 FRACTAL_NZ's block width, or 0 for the plain layout
 */
public record Spec(ElementType type, long[] shape, int c0) {
    /** FRACTAL_NZ pads the height to a multiple of this. */
    public static final int NZ_ROWS = 16;

    /** A spec for new memory of a shape that the user gave. */
    public static Spec checked(String op, ElementType type, long[] shape, int c0) {
        Shapes.count(op, shape);
        return ofResult(op, type, shape, c0);
    }

    /** The same for an op's result, which may have open dims. */
    public static Spec ofResult(String op, ElementType type, long[] shape, int c0) {
        long count = Shapes.countResult(op, shape);
        Spec spec = new Spec(type, shape, c0);
        if (c0 != 0) {
            if (shape.length < 2) {
                throw new IllegalArgumentException(
                        op + ": FRACTAL_NZ needs a rank of 2 or more, but the shape is " + Shapes.text(shape));
            }
            count = Shapes.countResult(op, spec.storedShape());
        }
        Shapes.bytes(op, Math.max(count, 0), type.bits());
        return spec;
    }

    public int rank() {
        return shape.length;
    }

    /** The shape in memory. For FRACTAL_NZ it is [..., blocks across, padded height, C0], with the format's two height dims merged. */
    public long[] storedShape() {
        if (c0 == 0) {
            return shape;
        }
        long[] stored = Arrays.copyOf(shape, rank() + 1);
        stored[rank() - 2] = shape[rank() - 1] == Shapes.OPEN ? Shapes.OPEN : ceilDiv(shape[rank() - 1], c0);
        stored[rank() - 1] =
                shape[rank() - 2] == Shapes.OPEN ? Shapes.OPEN : ceilDiv(shape[rank() - 2], NZ_ROWS) * NZ_ROWS;
        stored[rank()] = c0;
        return stored;
    }

    public Layout denseLayout() {
        return Layout.dense(storedShape());
    }

    public long bytes() {
        long[] stored = storedShape();
        return type.bytes(Shapes.product(stored, 0, stored.length));
    }

    public Spec withShape(long[] other) {
        return new Spec(type, other, c0);
    }

    public boolean sameAs(Spec other) {
        return type.equals(other.type) && c0 == other.c0 && Arrays.equals(shape, other.shape);
    }

    /** True if the other spec matches this one. An open dim matches any length. */
    public boolean admits(Spec other) {
        boolean fits = type.equals(other.type) && c0 == other.c0 && rank() == other.rank();
        for (int axis = 0; fits && axis < rank(); axis++) {
            fits = Shapes.agree(shape[axis], other.shape[axis]);
        }
        return fits;
    }

    /** Input 0's spec, with its open dims filled in from later inputs, except on {@code freeAxis}, where the inputs may differ. */
    public static Spec first(Spec[] inputs, int freeAxis) {
        Spec known = inputs[0];
        for (int i = 1; i < inputs.length && Shapes.isOpen(known.shape); i++) {
            for (int axis = 0; axis < known.rank() && inputs[i].rank() == known.rank(); axis++) {
                if (axis != freeAxis && known.shape[axis] == Shapes.OPEN) {
                    known = known.withShape(Shapes.with(known.shape, axis, inputs[i].shape[axis]));
                }
            }
        }
        return known;
    }

    public void requirePlain(String op) {
        if (c0 != 0) {
            throw new IllegalArgumentException(
                    op + ": the FRACTAL_NZ layout is not supported here; convert with toLayout(TensorLayout.PLAIN)");
        }
    }

    /** Checks that input {@code index} has the dtype and layout of this, input 0. */
    public void requireSameKind(String op, int index, Spec other) {
        if (!type.equals(other.type)) {
            throw new IllegalArgumentException(op + ": input " + index + " has dtype " + other.type
                    + ", but input 0 has " + type + "; nothing is promoted, so cast first");
        }
        if (c0 != other.c0) {
            throw new IllegalArgumentException(
                    op + ": input " + index + " is " + other + ", but input 0 is " + this + "; convert with toLayout");
        }
    }

    /** Checks that input {@code index} has the shape of this, input 0, except on {@code freeAxis}, which may be -1. */
    public void requireSameDims(String op, int index, Spec other, int freeAxis) {
        boolean same = other.shape.length == shape.length;
        for (int i = 0; same && i < shape.length; i++) {
            same = i == freeAxis || Shapes.agree(other.shape[i], shape[i]);
        }
        if (!same) {
            throw new IllegalArgumentException(op + ": input " + index + " has shape " + Shapes.text(other.shape)
                    + ", but input 0 has " + Shapes.text(shape)
                    + (other.rank() != rank()
                            ? "; their ranks differ"
                            : freeAxis < 0 ? "; they must be equal" : "; they may differ only on axis " + freeAxis));
        }
    }

    @Override
    public String toString() {
        return type + " " + Shapes.text(shape) + (c0 == 0 ? "" : " in FRACTAL_NZ with C0 = " + c0);
    }
}
