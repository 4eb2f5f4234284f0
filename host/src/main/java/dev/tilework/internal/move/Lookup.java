package dev.tilework.internal.move;

import dev.tilework.internal.number.ElementType;
import dev.tilework.internal.number.Fill;

/** How an index decides an element's value. Each device switches over these with no default, so the compiler finds a missing case. */
public sealed interface Lookup {
    Indices indices();

    /** The upper bound of an index. It is exclusive, except that an offset of {@link Spans} may equal it. */
    long length();

    /** The constant that is used in place of a table's elements, as in a one-hot or a mask. Null if a table is read. */
    Fill one();

    /** How far one index moves in the table. */
    default long stride() {
        return 0;
    }

    /** How far one index moves among a scale's entries. */
    default long entryStride() {
        return 0;
    }

    /** The least index that is allowed. */
    default long least() {
        return 0;
    }

    /** The error message for a bad index, given its position in the memory of the indices. */
    String refusal(long position, long value);

    /** A gather: the index is that of an axis of a table, and counts from its end if it is negative. */
    record Rows(Indices indices, long length, long stride, long entryStride) implements Lookup {
        @Override
        public Fill one() {
            return null;
        }

        @Override
        public long least() {
            return indices.type().kind() == ElementType.NumberKind.SIGNED ? -length : 0;
        }

        @Override
        public String refusal(long position, long value) {
            return "gather: index " + indices.text(value) + " at position " + indices.placeOf(position)
                    + " is out of range for an axis of length " + length
                    + (length == 0 ? "" : "; use " + least() + " to " + (length - 1));
        }
    }

    /** An element is {@code one} if its source offset equals its index, and otherwise zero. No memory is read at that offset. */
    record OneHot(Indices indices, long length, Fill one) implements Lookup {
        @Override
        public String refusal(long position, long value) {
            return "oneHot: index " + indices.text(value) + " at position " + indices.placeOf(position)
                    + " is out of range for a depth of " + length + "; use 0 to " + (length - 1);
        }
    }

    /**
     * Items of a padded batch: the index and the one after it are where an item starts and ends on an axis of the table, which has
     * this length.
     */
    record Spans(Indices indices, long length, long stride, long entryStride, Fill one, Fit fit, boolean truncates)
            implements Lookup {
        /** The distance in memory from one offset to the next. */
        public long next() {
            return indices.layout().strides()[0];
        }

        /** The greatest length that an item may have. */
        public long longest() {
            return truncates ? length : fit.length();
        }

        @Override
        public String refusal(long position, long value) {
            return refusal(indices, position, value, length);
        }

        /** The error message for an item of length {@code own} that is too long, given the position of its first offset in memory. */
        public String tooLong(long position, long own) {
            return "collate: input " + indices.placeOf(position) + " has length " + own + ", over the batch's "
                    + fit.length() + "; raise that, or allow truncation with truncateOn";
        }

        /** The error message for a bad offset. It is static because offsets may be checked before the batch's length is known. */
        public static String refusal(Indices offsets, long position, long value, long length) {
            return "collate: offset " + offsets.text(value) + " at position " + offsets.placeOf(position)
                    + (value < 0 || value > length
                            ? " is out of range for " + length + " values; use 0 to " + length
                            : " is below the one before it; offsets must not go backward");
        }
    }
}
