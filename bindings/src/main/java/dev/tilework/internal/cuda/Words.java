package dev.tilework.internal.cuda;

import static java.lang.foreign.ValueLayout.JAVA_LONG;

import java.lang.foreign.MemorySegment;
import java.util.Arrays;

/** A kernel's struct or table as little-endian 64-bit words. */
final class Words {
    private long[] words;
    private int size;

    Words(int capacity) {
        words = new long[capacity];
    }

    Words add(long word) {
        if (size == words.length) {
            words = Arrays.copyOf(words, Math.max(2 * size, 8));
        }
        words[size++] = word;
        return this;
    }

    /** Two 32-bit fields. */
    Words add(long first, long second) {
        return add((first & 0xFFFF_FFFFL) | (second << 32));
    }

    /** A {@code Divisor} of geometry.cuh. */
    Words addDivisor(long value) {
        int shift = Long.SIZE - Long.numberOfLeadingZeros(value - 1);
        return add(value, (((1L << shift) - value) << 32) / value + 1);
    }

    Words padTo(int length) {
        while (size < length) {
            add(0);
        }
        return this;
    }

    int size() {
        return size;
    }

    MemorySegment bytes() {
        return MemorySegment.ofArray(words).asSlice(0, 8L * size);
    }

    void copyTo(MemorySegment target, long offset) {
        MemorySegment.copy(words, 0, target, JAVA_LONG, offset, size);
    }
}
