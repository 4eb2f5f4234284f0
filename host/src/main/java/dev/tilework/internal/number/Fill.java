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

    /** As {@code equals}, whose first call on a record takes tens of milliseconds. */
    public boolean sameAs(Fill other) {
        return low == other.low && high == other.high;
    }

    /** The fewest bytes after which the pattern repeats. */
    public int period() {
        int bytes = low == high ? Long.BYTES : 2 * Long.BYTES;
        while (bytes > 1 && low == high && Long.rotateLeft(low, bytes / 2 * Byte.SIZE) == low) {
            bytes /= 2;
        }
        return bytes;
    }
}
