package dev.tilework.internal.cuda.launch;

import static java.lang.Math.ceilDiv;

import dev.tilework.internal.backend.Operands;
import java.lang.foreign.MemorySegment;
import java.util.Arrays;

/**
 * Structs, one after another, as little-endian 64-bit words. Addresses are kept as offsets into operands, so the words are
 * written once for a plan and serve all of its runs.
 */
final class Words {
    private long[] words = new long[16];
    private int size;

    /** The first word of the struct whose fields are being set. */
    private int current;

    /** Pairs of a word, and the operand whose address is added to it. */
    private int[] addresses = new int[8];

    private int addressCount;

    /** Appends a struct, whose fields are 0 until they are set. */
    Words start(Struct struct) {
        return start(struct.words());
    }

    /** Appends the fields of a struct that come before its last. */
    Words startUpTo(Struct.Field last) {
        return start(last.offset() / Long.BYTES);
    }

    Words start(int length) {
        current = size;
        size = Math.addExact(size, length);
        if (size > words.length) {
            words = Arrays.copyOf(words, Math.max(2 * words.length, size));
        }
        return this;
    }

    /** Keeps the value's low bits. */
    Words set(Struct.Field field, long value) {
        return set(field.offset(), field.bytes(), value);
    }

    /** Sets {@code bytes} bytes at an offset into the current struct or array. */
    Words set(int offset, int bytes, long value) {
        words[current + offset / Long.BYTES] |= (value & (-1L >>> -(8 * bytes))) << (8 * (offset % Long.BYTES));
        return this;
    }

    /** Appends an array of 32-bit numbers. */
    Words numbers(int[] values, int count) {
        start(ceilDiv(count, 2));
        for (int i = 0; i < count; i++) {
            set(Integer.BYTES * i, Integer.BYTES, values[i]);
        }
        return this;
    }

    /** A value of 0 leaves the field empty, for a kernel that then does not divide. */
    Words divisor(Struct.Field field, long value) {
        if (value == 0) {
            return this;
        }
        int shift = Long.SIZE - Long.numberOfLeadingZeros(value - 1);
        set(field.offset() + Struct.DIVISOR_VALUE.offset(), Integer.BYTES, value);
        return set(
                field.offset() + Struct.DIVISOR_MAGIC.offset(),
                Integer.BYTES,
                (((1L << shift) - value) << 32) / value + 1);
    }

    Words address(Struct.Field field, int operand, long offset) {
        if (addressCount == addresses.length) {
            addresses = Arrays.copyOf(addresses, 2 * addressCount);
        }
        addresses[addressCount++] = current + field.offset() / Long.BYTES;
        addresses[addressCount++] = operand;
        return set(field, offset);
    }

    void append(MemorySegment array) {
        start(Math.toIntExact(ceilDiv(array.byteSize(), Long.BYTES)));
        MemorySegment.copy(array, 0, MemorySegment.ofArray(words), (long) Long.BYTES * current, array.byteSize());
    }

    /** The words as they stand, with no addresses. */
    MemorySegment bytes() {
        return MemorySegment.ofArray(words).asSlice(0, (long) Long.BYTES * size);
    }

    int size() {
        return size;
    }

    /** Writes the words from {@code target[at]} on, with these operands' addresses. */
    void bind(Operands operands, long[] target, int at) {
        System.arraycopy(words, 0, target, at, size);
        for (int i = 0; i < addressCount; i += 2) {
            target[at + addresses[i]] += operands.address(addresses[i + 1]);
        }
    }
}
