package dev.tilework;

import dev.tilework.internal.layout.Arguments;
import dev.tilework.internal.layout.Shapes;
import dev.tilework.internal.number.Constant;
import dev.tilework.internal.number.ElementType;
import dev.tilework.internal.op.CollateOptions;
import dev.tilework.internal.op.CollateOptions.PadSide;
import dev.tilework.internal.op.CollateOptions.Truncation;
import java.util.Arrays;
import java.util.List;

/**
 * How {@link Ops#collate} and {@link Ops#padAndStack} bring items to one size. By default the length is axis 0, zeros go on
 * the right, nothing is truncated, and the mask is bool. Options that contradict each other are refused. Instances are
 * immutable.
 */
public final class Collation {
    /** An end of an item: left is index 0. */
    public enum Side {
        LEFT,
        RIGHT
    }

    final CollateOptions options;
    private final boolean sideGiven;

    /** A mutable copy of the options, used to change one of them. */
    private static final class Draft {
        int axis;
        long length = CollateOptions.LONGEST;
        long multiple = 1;
        long most = Long.MAX_VALUE;
        long[] shape;
        PadSide placement = PadSide.AFTER;
        boolean sideGiven;
        Truncation truncation = Truncation.NONE;
        int keepsFirst;
        int keepsLast;
        boolean trims;
        List<Constant> values = List.of();
        Integer valueAxis;
        ElementType maskType = DType.BOOL.type;
        ElementType itemType;

        Draft() {}

        Draft(Collation from) {
            CollateOptions o = from.options;
            axis = o.axis();
            length = o.length();
            multiple = o.multiple();
            most = o.most();
            shape = o.shape();
            placement = o.placement();
            sideGiven = from.sideGiven;
            truncation = o.truncation();
            keepsFirst = o.keepsFirst();
            keepsLast = o.keepsLast();
            trims = o.trims();
            values = o.values();
            valueAxis = o.valueAxis();
            maskType = o.maskType();
            itemType = o.itemType();
        }
    }

    private Collation(Draft d) {
        options = new CollateOptions(
                d.axis,
                d.length,
                d.multiple,
                d.most,
                d.shape,
                d.placement,
                d.truncation,
                d.keepsFirst,
                d.keepsLast,
                d.trims,
                d.values,
                d.valueAxis,
                d.maskType,
                d.itemType);
        sideGiven = d.sideGiven;
        long most = d.length == CollateOptions.LONGEST ? d.most : d.length;
        refuseIf(
                (long) d.keepsFirst + d.keepsLast > most,
                "keeping(" + d.keepsFirst + ", " + d.keepsLast + ") spares more elements than the length of " + most);
        refuseIf(
                d.trims && d.valueAxis != null,
                "trimmed needs one fill value to look for, but withValues gives several");
    }

    /** Pads to the longest item. */
    public static Collation toLongest() {
        return new Collation(new Draft());
    }

    /** Pads to a fixed length. A longer item is an error unless {@link #truncateOn} allows it. */
    public static Collation toLength(long length) {
        Draft draft = new Draft();
        draft.length = inRange("length", length, 0);
        return new Collation(draft);
    }

    /** Pads to the longest item, rounded up to a multiple. */
    public static Collation toMultipleOf(long multiple) {
        Draft draft = new Draft();
        draft.multiple = inRange("multiple", multiple, 1);
        return new Collation(draft);
    }

    /**
     * Pads every axis of the items, each to a fixed length or, for -1, to the longest. A larger item is an error unless
     * {@link #truncateOn} allows it. The mask has the batch's shape.
     */
    public static Collation toShape(long... shape) {
        Draft draft = new Draft();
        draft.shape = Arguments.given("collate", "the shape", shape).clone();
        for (long length : draft.shape) {
            inRange("length in toShape", length, CollateOptions.LONGEST);
        }
        return new Collation(draft);
    }

    private static long inRange(String name, long value, long least) {
        if (value < least || value > Shapes.MAX_ELEMENTS) {
            throw new IllegalArgumentException("collate: the " + name + " is " + value + "; use " + least + " to 2^55");
        }
        return value;
    }

    private static void refuseIf(boolean contradiction, String why) {
        if (contradiction) {
            throw new IllegalArgumentException("collate: " + why);
        }
    }

    /** Caps the length, after any rounding up. A longer item is an error unless {@link #truncateOn} allows it. */
    public Collation atMost(long most) {
        Draft draft = new Draft(this);
        draft.most = inRange("cap", most, 0);
        refuseIf(
                draft.shape != null, "atMost caps one length, but toShape gives every axis its own; put the cap there");
        refuseIf(draft.length > most, "atMost(" + most + ") contradicts toLength(" + draft.length + ")");
        return new Collation(draft);
    }

    /** Takes another axis of the items as their length. */
    public Collation alongAxis(int axis) {
        Draft draft = new Draft(this);
        refuseIf(draft.shape != null, "alongAxis picks one axis, but toShape pads them all");
        draft.axis = axis;
        return new Collation(draft);
    }

    /** Puts the padding on this side. */
    public Collation padOn(Side side) {
        Draft draft = new Draft(this);
        refuseIf(draft.placement == PadSide.AROUND, "padOn contradicts centred, which pads both sides");
        draft.placement = Arguments.given("collate", "the side", side) == Side.LEFT ? PadSide.BEFORE : PadSide.AFTER;
        draft.sideGiven = true;
        return new Collation(draft);
    }

    /** Pads both sides alike. Of an odd amount, the extra one goes after. */
    public Collation centred() {
        Draft draft = new Draft(this);
        refuseIf(sideGiven, "centred pads both sides, which contradicts padOn");
        draft.placement = PadSide.AROUND;
        return new Collation(draft);
    }

    /**
     * Drops the excess from this side of an item that is longer than a fixed length, a shape or {@link #atMost}. With {@link
     * #toLongest} or {@link #toMultipleOf} alone nothing is too long, so a batch without {@link #atMost} is refused.
     */
    public Collation truncateOn(Side side) {
        Draft draft = new Draft(this);
        draft.truncation =
                Arguments.given("collate", "the side", side) == Side.LEFT ? Truncation.LEFT : Truncation.RIGHT;
        return new Collation(draft);
    }

    /** Makes {@link #truncateOn} spare so many elements at each end of an item, such as a text's [CLS] and [SEP]. */
    public Collation keeping(int first, int last) {
        Draft draft = new Draft(this);
        refuseIf(first < 0 || last < 0, "keeping(" + first + ", " + last + ") has a negative count");
        refuseIf(draft.shape != null, "keeping spares the ends of one axis, but toShape truncates them all");
        draft.keepsFirst = first;
        draft.keepsLast = last;
        return new Collation(draft);
    }

    /**
     * Takes fill values on the padded side of a Java row as padding, as a tokenizer that pads gives them. They do not count toward the row's
     * length, and are 0 in the mask.
     */
    public Collation trimmed() {
        Draft draft = new Draft(this);
        draft.trims = true;
        return new Collation(draft);
    }

    /** Pads with this value, which is in the result's dtype. */
    public Collation withValue(Scalar value) {
        Draft draft = new Draft(this);
        draft.values = List.of(Arguments.given("collate", "the value", value).constant);
        draft.valueAxis = null;
        return new Collation(draft);
    }

    /** Pads with a value for each index of an axis of the padded items, such as a colour for each channel. They are in the result's dtype. */
    public Collation withValues(int axis, Scalar... values) {
        Draft draft = new Draft(this);
        draft.values = Arrays.stream(Arguments.given("collate", "the array of values", values))
                .map(value -> Arguments.given("collate", "a value", value).constant)
                .toList();
        draft.valueAxis = axis;
        return new Collation(draft);
    }

    /** Gives the mask this dtype, which must have a 0 and a 1 of whole bytes. */
    public Collation withMask(DType dtype) {
        Draft draft = new Draft(this);
        draft.maskType = Arguments.given("collate", "the dtype", dtype).type;
        refuseIf(
                dtype.bits() < 8 || dtype == DType.FLOAT8_E8M0,
                "a mask cannot be " + dtype + "; use bool, an integer or a wider float");
        return new Collation(draft);
    }

    /** Casts the items in the same pass, by the rules of {@link Ops#cast}. They may then differ in dtype. */
    public Collation as(DType dtype) {
        Draft draft = new Draft(this);
        draft.itemType = Arguments.given("collate", "the dtype", dtype).type;
        return new Collation(draft);
    }
}
