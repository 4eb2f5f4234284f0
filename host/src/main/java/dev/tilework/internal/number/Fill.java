package dev.tilework.internal.number;

/** Sixteen little-endian bytes that repeat one element. */
public record Fill(long low, long high) {
    public static final Fill ZERO = new Fill(0, 0);

    public static Fill repeating(long code, int bits) {
        long word = code;
        for (int filled = bits; filled < Long.SIZE; filled *= 2) {
            word |= word << filled;
        }
        return new Fill(word, word);
    }

    /** Written by hand, because linking a record's generated {@code equals} takes tens of milliseconds. */
    @Override
    public boolean equals(Object other) {
        return other instanceof Fill fill && low == fill.low && high == fill.high;
    }

    @Override
    public int hashCode() {
        return Long.hashCode(31 * low + high);
    }

    /** The fewest bytes after which the pattern repeats. */
    public int period() {
        int bytes = low == high ? Long.BYTES : 2 * Long.BYTES;
        while (bytes > 1 && low == high && Long.rotateLeft(low, bytes / 2 * Byte.SIZE) == low) {
            bytes /= 2;
        }
        return bytes;
    }

    /** The first eight bytes for 0, and the last for 1. */
    public long half(int index) {
        return index == 0 ? low : high;
    }
}
