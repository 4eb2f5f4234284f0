package dev.tilework.internal.cpu.resample;

import static java.lang.foreign.ValueLayout.JAVA_BYTE;

import dev.tilework.internal.image.Picture;
import dev.tilework.internal.image.PicturePlane;
import dev.tilework.internal.image.Taps;
import java.lang.foreign.MemorySegment;

/**
 * Gathers a 32-bit word at each pixel of a line in one plane of an image. The line runs along a row or down a column.
 */
final class PlaneReader {

    /** The offset of each pixel of the line. Only a subsampled plane needs a table for each tap. */
    private final long[][] offsets = new long[AcrossRows.MAX_TAPS][];

    private final long[] pairs = new long[Sums.LENGTH];
    private Picture picture;
    private PicturePlane plane;
    private MemorySegment memory;
    private long origin;
    private int count;

    void open(Picture of, int index, MemorySegment in, long firstByte) {
        picture = of;
        plane = of.planes().get(index);
        memory = in;
        origin = firstByte;
    }

    /** Lets go of the tensor's memory, since readers are pooled. */
    void close() {
        memory = null;
    }

    /** Whether the other's samples each lie one byte after this one's, as in NV12. */
    boolean isFollowedBy(PlaneReader other) {
        return plane.equals(other.plane) && origin + 1 == other.origin && memory.equals(other.memory);
    }

    /** Sets the line to the source columns that each tap of some outputs reads. */
    void alongRow(Taps across, int firstOutput, int outputs) {
        count = outputs;
        for (int tap = 0; tap < (plane.columnShift() == 0 ? 1 : (across.width() + 1) & -2); tap++) {
            long[] table = table(tap);
            for (int i = 0; i < outputs; i++) {
                table[i] = column(across.first(firstOutput + i) + tap);
            }
        }
    }

    void downColumn(int[] rows, int length) {
        count = length;
        long[] table = table(0);
        for (int i = 0; i < length; i++) {
            table[i] = row(rows[i]);
        }
    }

    /**
     * Reads one tap of a row and the next or, if {@code second} is null, tap 0 alone. A tap outside the image gives an
     * arbitrary word.
     */
    void readTaps(int row, int tap, int[] first, int[] second) {
        long base = origin + row(row);
        if (second == null) {
            read(base, offsets[0], first);
        } else if (plane.columnShift() == 0) {
            long gap = plane.columnStride() * picture.across().step();
            readPair(base + tap * gap, base + (tap + 1) * gap, first, second);
        } else {
            read(base, offsets[tap], first);
            read(base, offsets[tap + 1], second);
        }
    }

    /** One column and the next. */
    void readColumns(int column, int[] first, int[] second) {
        readPair(origin + column(column), origin + column(column + 1), first, second);
    }

    long row(int index) {
        return (picture.down().pixel(index) >> plane.rowShift()) * plane.rowStride();
    }

    private long column(int index) {
        return (picture.across().pixel(index) >> plane.columnShift()) * plane.columnStride();
    }

    private long[] table(int tap) {
        if (offsets[tap] == null) {
            offsets[tap] = new long[Sums.LENGTH];
        }
        return offsets[tap];
    }

    private void readPair(long firstBase, long secondBase, int[] first, int[] second) {
        long gap = secondBase - firstBase;
        if (gap < 0) {
            readPair(secondBase, firstBase, second, first);
        } else if (gap <= Integer.BYTES && isInside(firstBase, offsets[0], Long.BYTES)) {
            Gathers.on(memory, true).gather(memory, firstBase, offsets[0], count, null, pairs);
            split(pairs, (int) gap * Byte.SIZE, first, second, count);
        } else {
            read(firstBase, offsets[0], first);
            read(secondBase, offsets[0], second);
        }
    }

    /** A gather that stored both words itself would be slower than these two loops together. */
    private static void split(long[] pairs, int shift, int[] first, int[] second, int count) {
        for (int i = 0; i < count; i++) {
            first[i] = (int) pairs[i];
            second[i] = (int) (pairs[i] >>> shift);
        }
    }

    private void read(long base, long[] table, int[] words) {
        if (isInside(base, table, Integer.BYTES)) {
            Gathers.on(memory, false).gather(memory, base, table, count, words, null);
            return;
        }
        for (int i = 0; i < count; i++) {
            int word = 0;
            for (int part = 0; part < Integer.BYTES; part++) {
                long at = base + table[i] + part;
                word |= at >= 0 && at < memory.byteSize()
                        ? (memory.get(JAVA_BYTE, at) & 0xFF) << (Byte.SIZE * part)
                        : 0;
            }
            words[i] = word;
        }
    }

    /**
     * A word may be longer than a pixel, and so reach past the memory. A table is monotonic, so checking its ends is
     * enough.
     */
    private boolean isInside(long base, long[] table, int bytes) {
        return base + Math.min(table[0], table[count - 1]) >= 0
                && base + Math.max(table[0], table[count - 1]) + bytes <= memory.byteSize();
    }
}
