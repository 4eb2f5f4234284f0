package dev.tilework.internal.cuda.launch;

import static java.lang.Math.ceilDiv;

import dev.tilework.internal.backend.Operands;
import dev.tilework.internal.move.RunArguments;
import dev.tilework.internal.move.Source;
import dev.tilework.internal.move.Step;
import dev.tilework.internal.number.ElementType;
import dev.tilework.internal.number.Scaling;
import java.lang.foreign.MemorySegment;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;

/**
 * Structs, one after another, as little-endian 64-bit words. Addresses and constants are left open, so the words are
 * written once for a plan and serve all of its runs.
 */
final class StructWriter {
    /**
     * The least size of a directory's index. With fewer entries, more threads would start their search at the wrong
     * record.
     */
    private static final int MIN_OWNERS = 32;

    private long[] words = new long[16];
    private int size;

    /** The first word of the struct whose fields are being set. */
    private int current;

    /** Pairs of a word, and the operand whose address is added to it. */
    private int[] addresses = new int[8];

    private int addressCount;

    private final List<Hole> holes = new ArrayList<>();

    /** As in table.cuh. */
    record Directory(int first, int recordWords, int owners, int shift) {}

    /** Words that are left open until a run's arguments fill them. */
    private sealed interface Hole {
        void bind(RunArguments arguments, long[] target, int at);
    }

    private record FillHole(int word, Source.Filled fill, int halves) implements Hole {
        @Override
        public void bind(RunArguments arguments, long[] target, int at) {
            for (int half = 0; half < halves; half++) {
                target[at + word + half] = fill.in(arguments).half(half);
            }
        }
    }

    private record ScaleHole(int word, Step.Scale scale) implements Hole {
        @Override
        public void bind(RunArguments arguments, long[] target, int at) {
            Scaling scaling = scale.scaling(arguments);
            for (int i = 0; i < 3 * scale.entries(); i++) {
                if (scale.isWide()) {
                    target[at + word + i] = scaling.bits(i, true);
                } else {
                    target[at + word + i / 3 * 2 + i % 3 / 2] |= scaling.bits(i, false) << (i % 3 % 2 * Integer.SIZE);
                }
            }
        }
    }

    /** As {@code Range} in program.cuh. */
    private record ClampHole(int word, Step.Clamp clamp) implements Hole {
        @Override
        public void bind(RunArguments arguments, long[] target, int at) {
            Scaling range = clamp.scaling(arguments);
            ElementType type = clamp.from();
            for (int i = 0; i < 3; i++) {
                target[at + word + i] =
                        type.format() == null ? type.encode(range.get(i)) : range.bits(i, type.bits() == Long.SIZE);
            }
            if (type.kind() == ElementType.NumberKind.SIGNED) {
                target[at + word + 2] = 1L << (type.bits() - 1);
            }
        }
    }

    /** Appends a struct, whose fields are 0 until they are set. */
    StructWriter start(Struct struct) {
        return start(struct.words());
    }

    /** Appends the fields of a struct that come before its last. */
    StructWriter startUpTo(Struct.Field last) {
        return start(last.offset() / Long.BYTES);
    }

    StructWriter start(int length) {
        current = size;
        size = Math.addExact(size, length);
        if (size > words.length) {
            words = Arrays.copyOf(words, Math.max(2 * words.length, size));
        }
        return this;
    }

    /** Keeps the value's low bits. */
    StructWriter set(Struct.Field field, long value) {
        return set(field.offset(), field.bytes(), value);
    }

    /** Sets {@code bytes} bytes at an offset into the current struct or array. */
    StructWriter set(int offset, int bytes, long value) {
        words[current + offset / Long.BYTES] |= (value & (-1L >>> -(8 * bytes))) << (8 * (offset % Long.BYTES));
        return this;
    }

    /** Appends an array of 32-bit numbers. */
    StructWriter numbers(int[] values, int count) {
        start(ceilDiv(count, 2));
        for (int i = 0; i < count; i++) {
            set(Integer.BYTES * i, Integer.BYTES, values[i]);
        }
        return this;
    }

    /** A value of 0 leaves the field empty, for a kernel that then does not divide. */
    StructWriter divisor(Struct.Field field, long value) {
        if (value == 0) {
            return this;
        }
        int shift = Long.SIZE - Long.numberOfLeadingZeros(value - 1);
        return set(field.then(Structs.DIVISOR.value), value)
                .set(field.then(Structs.DIVISOR.shift), shift)
                .set(field.then(Structs.DIVISOR.magic), (((1L << shift) - value) << 32) / value + 1);
    }

    /**
     * Appends an index over the records that were just written, from which a thread finds the record that owns a
     * number.
     *
     * @param starts each record's first number, and then the count of numbers
     */
    Directory directory(int[] starts, int recordWords) {
        int records = starts.length - 1;
        int first = size - records * recordWords;
        if (records == 1) {
            return new Directory(first, recordWords, 0, 0);
        }
        int last = starts[records] - 1;
        int shift = 0;
        while (last >> shift >= Math.max(2 * records, MIN_OWNERS)) {
            shift++;
        }
        int[] owners = new int[(last >> shift) + 1];
        for (int entry = 0, record = 0; entry < owners.length; entry++) {
            while (starts[record + 1] <= entry << shift) {
                record++;
            }
            owners[entry] = first + record * recordWords;
        }
        Directory directory = new Directory(first, recordWords, size, shift);
        numbers(owners, owners.length);
        return directory;
    }

    StructWriter set(Struct.Field field, Directory directory) {
        return set(field.then(Structs.DIRECTORY.first), directory.first)
                .set(field.then(Structs.DIRECTORY.recordWords), directory.recordWords)
                .set(field.then(Structs.DIRECTORY.owners), directory.owners)
                .set(field.then(Structs.DIRECTORY.shift), directory.shift);
    }

    StructWriter address(Struct.Field field, int operand, long offset) {
        if (addressCount == addresses.length) {
            addresses = Arrays.copyOf(addresses, 2 * addressCount);
        }
        addresses[addressCount++] = current + field.offset() / Long.BYTES;
        addresses[addressCount++] = operand;
        return set(field, offset);
    }

    /** Sets a field to a fill's first half and, if there are two halves, the next field to its second. */
    StructWriter fill(Struct.Field first, Source.Filled fill, int halves) {
        holes.add(new FillHole(current + first.offset() / Long.BYTES, fill, halves));
        return this;
    }

    /** Appends the mean, the factor and the shift of each entry in turn, in whole words. */
    void append(Step.Scale scale) {
        start(scale.entries() * (scale.isWide() ? 3 : 2));
        holes.add(new ScaleHole(current, scale));
    }

    void append(Step.Clamp clamp) {
        start(3);
        holes.add(new ClampHole(current, clamp));
    }

    void append(MemorySegment array) {
        start(Math.toIntExact(ceilDiv(array.byteSize(), Long.BYTES)));
        MemorySegment.copy(array, 0, MemorySegment.ofArray(words), (long) Long.BYTES * current, array.byteSize());
    }

    int size() {
        return size;
    }

    /** Writes the words from {@code target[at]} on, with a run's addresses and constants. */
    void bind(Operands operands, long[] target, int at) {
        System.arraycopy(words, 0, target, at, size);
        for (int i = 0; i < addressCount; i += 2) {
            target[at + addresses[i]] += operands.address(addresses[i + 1]);
        }
        for (int i = 0; i < holes.size(); i++) {
            holes.get(i).bind(operands.arguments(), target, at);
        }
    }
}
