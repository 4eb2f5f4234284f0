package dev.tilework.internal.op;

import dev.tilework.internal.number.Constant;
import dev.tilework.internal.number.ElementType;

/**
 * How a batch is padded.
 *
 * @param length the fixed length, or {@link #LONGEST}
 * @param value null for all bits zero
 */
public record CollateOptions(
        int axis,
        long length,
        long multiple,
        boolean padLeft,
        Truncation truncation,
        Constant value,
        ElementType maskType) {

    public static final long LONGEST = -1;

    /** Which end of a long item is dropped. */
    public enum Truncation {
        NONE,
        LEFT,
        RIGHT
    }
}
