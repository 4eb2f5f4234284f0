package dev.tilework.internal.op;

import dev.tilework.internal.move.Fit;
import dev.tilework.internal.number.Constant;
import dev.tilework.internal.number.ElementType;
import java.util.Arrays;
import java.util.List;

/**
 * How a batch is padded.
 *
 * @param axis the axis of the items' length; not used with a shape
 * @param length the fixed length, or {@link #LONGEST}
 * @param most the cap on the length, after rounding up
 * @param shape null, or a length or {@link #LONGEST} for every axis
 * @param keepsFirst the elements at the start of an item that truncation spares; likewise {@code keepsLast}
 * @param trims whether to strip fill values from the padded side of each Java row first
 * @param values empty for all bits zero, or one for all elements, or one for each index of {@code valueAxis}
 * @param valueAxis null unless there is a value for each index
 * @param itemType null to keep the items' own
 */
public record CollateOptions(
        int axis,
        long length,
        long multiple,
        long most,
        long[] shape,
        PadSide placement,
        Truncation truncation,
        int keepsFirst,
        int keepsLast,
        boolean trims,
        List<Constant> values,
        Integer valueAxis,
        ElementType maskType,
        ElementType itemType) {
    public static final long LONGEST = -1;

    /** Where the padding goes. The ordinal is {@link Fit#halvesBefore}, so the order matters. */
    public enum PadSide {
        AFTER,
        AROUND,
        BEFORE
    }

    /** Which end of a long item is dropped. */
    public enum Truncation {
        NONE,
        LEFT,
        RIGHT
    }

    /** Whether the batch's size has a bound that an item could exceed. */
    boolean isBounded() {
        return shape == null
                ? length != LONGEST || most != Long.MAX_VALUE
                : Arrays.stream(shape).anyMatch(dim -> dim != LONGEST);
    }

    /** These options with {@code trims} off, for rows that have already been trimmed. */
    public CollateOptions untrimmed() {
        return new CollateOptions(
                axis,
                length,
                multiple,
                most,
                shape,
                placement,
                truncation,
                keepsFirst,
                keepsLast,
                false,
                values,
                valueAxis,
                maskType,
                itemType);
    }

    /** Refuses {@code trims}, for items that are not Java rows. */
    public void requireUntrimmed(String op) {
        if (trims) {
            throw new IllegalArgumentException(
                    op + ": trimmed is for rows of Java arrays; slice the padding off a tensor");
        }
    }

    /** For an axis that is {@code room} long in the batch. */
    Fit fit(long room) {
        long head = truncation == Truncation.LEFT ? keepsFirst : room - keepsLast;
        return new Fit(room, Math.clamp(head, 0, room), placement.ordinal());
    }
}
