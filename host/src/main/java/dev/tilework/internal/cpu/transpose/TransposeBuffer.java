package dev.tilework.internal.cpu.transpose;

/**
 * The layout of the {@code long[]} in which a tile is transposed. Source lines come in groups, of as many as a long has
 * pieces, and line {@code k} of every group lies in plane {@code k}. Swaps between whole planes, which the JIT
 * vectorises, then leave adjacent pieces of one target row in each long, so that only whole longs remain to be moved.
 */
final class TransposeBuffer {
    /**
     * The longs in a plane of 1-byte pieces. Planes must lie a constant apart, or the JIT could not tell that they do
     * not overlap.
     */
    static final int PLANE = 10_312;

    /** About 640 KiB, for the second-level cache. A plane is no whole number of pages, so planes fall in different sets. */
    private static final int PLANES_LONGS = 8 * PLANE;

    /** The longs of a cache line, each of which belongs to another target row. */
    static final int ROWS = 8;

    /** Target rows of this length are written at full speed. */
    static final int ROW_LONGS = 256;

    private static final int ROW_PITCH = ROW_LONGS + 8;

    /** The planes, and after them {@link #ROWS} target rows. */
    static final int LONGS = PLANES_LONGS + ROWS * ROW_PITCH;

    private TransposeBuffer() {}

    /** The first long of a plane. */
    static int plane(int index, int piece) {
        return index * piece * PLANE;
    }

    /** Afterwards, long {@code j} of a group in plane {@code k} belongs to row {@code j * side + k}. */
    static void transposeGroups(long[] buffer, int piece, int used) {
        for (int plane = 0; piece == 1 && plane < 8; plane += 2) {
            tradeBytes(buffer, plane * PLANE, used);
        }
        for (int plane = 0; piece <= 2 && plane < 8; plane += piece) {
            if ((plane & 2) == 0) {
                tradeShorts(buffer, plane * PLANE, used);
            }
        }
        for (int plane = 0; piece <= 4 && plane < 4; plane += piece) {
            tradeInts(buffer, plane * PLANE, used);
        }
    }

    /** Copies one cache line of each group, so that its {@link #ROWS} longs go to the target rows after the planes. */
    static void gatherRows(long[] buffer, int first, int pitch, int groups) {
        for (int from = first, to = PLANES_LONGS, end = first + groups * pitch; from < end; from += pitch, to++) {
            buffer[to] = buffer[from];
            buffer[to + 7 * ROW_PITCH] = buffer[from + 7];
            buffer[to + ROW_PITCH] = buffer[from + 1];
            buffer[to + 2 * ROW_PITCH] = buffer[from + 2];
            buffer[to + 3 * ROW_PITCH] = buffer[from + 3];
            buffer[to + 4 * ROW_PITCH] = buffer[from + 4];
            buffer[to + 5 * ROW_PITCH] = buffer[from + 5];
            buffer[to + 6 * ROW_PITCH] = buffer[from + 6];
        }
    }

    /** The first byte of a row that was gathered. */
    static long gathered(int row) {
        return (long) Long.BYTES * (PLANES_LONGS + row * ROW_PITCH);
    }

    private static void tradeBytes(long[] buffer, int start, int count) {
        for (int i = start; i < start + count; i++) {
            long first = buffer[i];
            long second = buffer[i + PLANE];
            long traded = ((first >>> 8) ^ second) & 0x00FF_00FF_00FF_00FFL;
            buffer[i] = first ^ (traded << 8);
            buffer[i + PLANE] = second ^ traded;
        }
    }

    private static void tradeShorts(long[] buffer, int start, int count) {
        for (int i = start; i < start + count; i++) {
            long first = buffer[i];
            long second = buffer[i + 2 * PLANE];
            long traded = ((first >>> 16) ^ second) & 0x0000_FFFF_0000_FFFFL;
            buffer[i] = first ^ (traded << 16);
            buffer[i + 2 * PLANE] = second ^ traded;
        }
    }

    private static void tradeInts(long[] buffer, int start, int count) {
        for (int i = start; i < start + count; i++) {
            long first = buffer[i];
            long second = buffer[i + 4 * PLANE];
            long traded = ((first >>> 32) ^ second) & 0xFFFF_FFFFL;
            buffer[i] = first ^ (traded << 32);
            buffer[i + 4 * PLANE] = second ^ traded;
        }
    }
}
