package dev.tilework.internal.cpu.reduce;

import dev.tilework.internal.move.IndexedDim;
import dev.tilework.internal.move.Offsets;
import dev.tilework.internal.move.Reduce;
import dev.tilework.internal.number.ElementType;
import java.lang.foreign.MemorySegment;
import java.util.Arrays;

/**
 * Finds the first of a line's greatest elements. It compares integer keys that are ordered as the elements are, with
 * both zeros equal and every NaN on top, because the JIT vectorises a maximum of integers but not a conditional.
 */
final class Maxima {
    private static final int INFINITY = 0x7F80_0000;
    private static final int NAN = 0x7FC0_0000;
    private static final long WIDE_INFINITY = 0x7FF0_0000_0000_0000L;

    private Maxima() {}

    private static int keyOfFloat(int bits) {
        int magnitude = bits & Integer.MAX_VALUE;
        int negative = (bits & (magnitude - INFINITY - 1)) >> 31;
        return (Math.min(magnitude, INFINITY + 1) ^ negative) - negative;
    }

    private static long wideKey(ElementType type, long bits) {
        if (type.format() == null) {
            return type.isExactInLong() ? bits : bits ^ Long.MIN_VALUE;
        }
        long magnitude = bits & Long.MAX_VALUE;
        return magnitude > WIDE_INFINITY ? Long.MAX_VALUE : bits < 0 ? -magnitude : magnitude;
    }

    static void along(LineAccess lines, Offsets at) {
        Reduce reduce = lines.reduce;
        LineAccess.LineBuffers buffers = lines.buffers;
        long best = 0;
        long bestTile = -1;
        MemorySegment memory = lines.wide ? buffers.longMemory : buffers.intMemory;
        for (long position = 0; position < reduce.axis().extent(); position += LineAccess.LENGTH) {
            int count = lines.tileLengthAt(position);
            lines.read(at, position, reduce.axis(), count, memory);
            long key = lines.wide ? greatest(reduce.working(), buffers.longs, count) : greatestOfNarrow(lines, count);
            if (bestTile < 0 || key > best) {
                best = key;
                bestTile = position;
            }
        }
        int count = lines.tileLengthAt(bestTile);
        if (bestTile + count < reduce.axis().extent()) {
            lines.read(at, bestTile, reduce.axis(), count, memory);
        }
        int first = 0;
        while (first < count - 1 && keyAt(lines, first) != best) {
            first++;
        }
        long bits = lines.wide ? buffers.longs[first] : buffers.ints[first];
        // A narrow element is the low half of its long.
        buffers.results[0] = reduce.kind() == Reduce.Kind.ARGMAX ? bestTile + first : bits;
        lines.write(buffers.resultMemory, at, 0, IndexedDim.ONE, 1);
    }

    private static long keyAt(LineAccess lines, int index) {
        if (lines.wide) {
            return wideKey(lines.reduce.working(), lines.buffers.longs[index]);
        }
        return lines.reduce.working().format() == null
                ? lines.buffers.ints[index]
                : keyOfFloat(lines.buffers.ints[index]);
    }

    private static int greatestOfNarrow(LineAccess lines, int count) {
        return lines.reduce.working().format() == null
                ? greatestOfInts(lines.buffers.ints, count)
                : greatestOfFloats(lines.buffers.ints, count);
    }

    private static int greatestOfInts(int[] values, int count) {
        int greatest = Integer.MIN_VALUE;
        for (int i = 0; i < count; i++) {
            greatest = Math.max(greatest, values[i]);
        }
        return greatest;
    }

    private static int greatestOfFloats(int[] bits, int count) {
        int greatest = Integer.MIN_VALUE;
        for (int i = 0; i < count; i++) {
            greatest = Math.max(greatest, keyOfFloat(bits[i]));
        }
        return greatest;
    }

    private static long greatest(ElementType type, long[] bits, int count) {
        long greatest = Long.MIN_VALUE;
        for (int i = 0; i < count; i++) {
            greatest = Math.max(greatest, wideKey(type, bits[i]));
        }
        return greatest;
    }

    static void across(LineAccess lines, Offsets at, IndexedDim dim, int count) {
        Reduce reduce = lines.reduce;
        LineAccess.LineBuffers buffers = lines.buffers;
        boolean floats = reduce.working().format() != null;
        boolean first = true;
        Arrays.fill(buffers.results, 0, count, 0);
        Arrays.fill(buffers.best, 0, count, Long.MIN_VALUE);
        for (long position = 0; position < reduce.axis().extent(); position++) {
            if (!lines.counts(at, position)) {
                continue;
            }
            lines.read(at, position, dim, count, lines.wide ? buffers.longMemory : buffers.intMemory);
            if (lines.wide) {
                keepWide(reduce, buffers, position, first, count);
            } else if (floats) {
                keepFloats(buffers.best, buffers.ints, rankOf(position), count);
            } else {
                keepInts(buffers.best, buffers.ints, rankOf(position), count);
            }
            first = false;
        }
        boolean packs = !lines.wide && !first;
        for (int i = 0; packs && i < count; i++) {
            int key = (int) (buffers.best[i] >> 32);
            buffers.results[i] = (long) Integer.MAX_VALUE - ((int) buffers.best[i] >>> 1);
            buffers.ints[i] = floats ? (key > INFINITY ? NAN : Math.abs(key) | ((int) buffers.best[i] << 31)) : key;
        }
        lines.write(
                packs && reduce.kind() == Reduce.Kind.MAX ? buffers.intMemory : buffers.resultMemory,
                at,
                0,
                dim,
                count);
    }

    /**
     * An element of up to 32 bits is packed in a long as its key, this rank and a float's sign. The rank falls with the
     * position, so that the first of equal keys wins.
     */
    private static long rankOf(long position) {
        return Math.max(Integer.MAX_VALUE - position, 0) << 1;
    }

    private static void keepFloats(long[] best, int[] bits, long rank, int count) {
        for (int i = 0; i < count; i++) {
            best[i] = Math.max(best[i], ((long) keyOfFloat(bits[i]) << 32) | rank | (bits[i] >>> 31));
        }
    }

    private static void keepInts(long[] best, int[] values, long rank, int count) {
        for (int i = 0; i < count; i++) {
            best[i] = Math.max(best[i], ((long) values[i] << 32) | rank);
        }
    }

    private static void keepWide(
            Reduce reduce, LineAccess.LineBuffers buffers, long position, boolean first, int count) {
        for (int i = 0; i < count; i++) {
            long key = wideKey(reduce.working(), buffers.longs[i]);
            if (first || key > buffers.best[i]) {
                buffers.best[i] = key;
                buffers.results[i] = reduce.kind() == Reduce.Kind.ARGMAX ? position : buffers.longs[i];
            }
        }
    }
}
