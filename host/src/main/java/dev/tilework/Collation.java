package dev.tilework;

import dev.tilework.internal.layout.Arguments;
import dev.tilework.internal.layout.Shapes;
import dev.tilework.internal.number.Constant;
import dev.tilework.internal.number.ElementType;
import dev.tilework.internal.op.CollateOptions;
import dev.tilework.internal.op.CollateOptions.Truncation;

/**
 * How {@link Ops#collate} brings items to one length. By default the length is axis 0, zeros go on the right, nothing is
 * truncated, and the mask is bool. Instances are immutable.
 */
public final class Collation {
    /** An end of an item: left is index 0. */
    public enum Side {
        LEFT,
        RIGHT
    }

    final CollateOptions options;

    private Collation(
            int axis,
            long length,
            long multiple,
            boolean padLeft,
            Truncation truncation,
            Constant value,
            ElementType mask) {
        options = new CollateOptions(axis, length, multiple, padLeft, truncation, value, mask);
    }

    private static Collation to(long length, long multiple) {
        return new Collation(0, length, multiple, false, Truncation.NONE, null, DType.BOOL.type);
    }

    /** Pads to the longest item. */
    public static Collation toLongest() {
        return to(CollateOptions.LONGEST, 1);
    }

    /** Pads to a fixed length. A longer item is an error unless {@link #truncateOn} allows it. */
    public static Collation toLength(long length) {
        return to(inRange("length", length, 0), 1);
    }

    /** Pads to the longest item, rounded up to a multiple. */
    public static Collation toMultipleOf(long multiple) {
        return to(CollateOptions.LONGEST, inRange("multiple", multiple, 1));
    }

    private static long inRange(String name, long value, long least) {
        if (value < least || value > Shapes.MAX_ELEMENTS) {
            throw new IllegalArgumentException("collate: the " + name + " is " + value + "; use " + least + " to 2^55");
        }
        return value;
    }

    /** Takes another axis of the items as their length. */
    public Collation alongAxis(int axis) {
        CollateOptions o = options;
        return new Collation(axis, o.length(), o.multiple(), o.padLeft(), o.truncation(), o.value(), o.maskType());
    }

    /** Puts the padding on this side. */
    public Collation padOn(Side side) {
        CollateOptions o = options;
        boolean left = Arguments.given("collate", "the side", side) == Side.LEFT;
        return new Collation(o.axis(), o.length(), o.multiple(), left, o.truncation(), o.value(), o.maskType());
    }

    /** Drops the excess from this side of an item that is longer than a fixed length. */
    public Collation truncateOn(Side side) {
        CollateOptions o = options;
        Truncation cut = Arguments.given("collate", "the side", side) == Side.LEFT ? Truncation.LEFT : Truncation.RIGHT;
        return new Collation(o.axis(), o.length(), o.multiple(), o.padLeft(), cut, o.value(), o.maskType());
    }

    /** Pads with this value. */
    public Collation withValue(Scalar value) {
        CollateOptions o = options;
        Constant constant = Arguments.given("collate", "the value", value).constant;
        return new Collation(o.axis(), o.length(), o.multiple(), o.padLeft(), o.truncation(), constant, o.maskType());
    }

    /** Gives the mask this dtype, which must have a 0 and a 1 of whole bytes. */
    public Collation withMask(DType dtype) {
        if (Arguments.given("collate", "the dtype", dtype).bits() < 8 || dtype == DType.FLOAT8_E8M0) {
            throw new IllegalArgumentException(
                    "collate: a mask cannot be " + dtype + "; use bool, an integer or a wider float");
        }
        CollateOptions o = options;
        return new Collation(o.axis(), o.length(), o.multiple(), o.padLeft(), o.truncation(), o.value(), dtype.type);
    }
}
