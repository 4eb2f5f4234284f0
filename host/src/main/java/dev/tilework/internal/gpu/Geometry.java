package dev.tilework.internal.gpu;

import static java.lang.Math.ceilDiv;

/** Sizes that the kernels are compiled with; geometry.cuh has the same numbers. */
public final class Geometry {
    public static final int VECTOR = 16;
    public static final int WARP = 32;
    static final int SECTOR = 32;
    public static final int THREADS = 256;

    /** Four vectors a thread keep 32 KiB in flight on a multiprocessor with only two blocks. */
    public static final int SLOTS_PER_THREAD = 4;

    public static final int CHUNK_SLOTS = THREADS * SLOTS_PER_THREAD;
    public static final int CHUNK_BYTES = CHUNK_SLOTS * VECTOR;
    public static final int MAX_PAD_AXES = 6;
    public static final int MAX_SHEET_RANK = 4;
    public static final int MAX_STRAND_RANK = 4;

    /** Shared memory for the record of the sheet that a block works on. */
    public static final int SHEET_BYTES = 3392;

    /** What a block has of shared memory without asking for more. */
    public static final int PLAIN_SHARED_BYTES = 48 << 10;

    /** A converting thread holds this many bytes of elements at a time. */
    public static final int BATCH_BYTES = 64;

    /** Offsets among a tile's lines in memory are 32 bits wide. */
    static final long MAX_LINES_BYTES = 1L << 30;

    /** Kernels divide slot numbers by multiplying, which is exact below 2^31. */
    static final long MAX_SLOTS = 1L << 30;

    /** Shared memory for the record of the piece that a block works on. */
    static final int PIECE_BYTES = 1664;

    private Geometry() {}

    /** The most aligned vectors that a run touches, if it starts at {@code phase} plus any multiple of the strides. */
    static long vectorsTouched(long bytes, long phase, long strideBits) {
        return ceilDiv(longestLead(VECTOR, phase, strideBits) + bytes, VECTOR);
    }

    /** The most bytes by which such a run can start after a multiple of {@code alignment}, a power of two. */
    static long longestLead(int alignment, long phase, long strideBits) {
        long step = Long.lowestOneBit(strideBits | alignment);
        return alignment - step + (phase & (step - 1));
    }

    /** Bytes of sectors touched in vain by a run whose ends are multiples of these bits' lowest. */
    static long sectorWaste(long bits) {
        return SECTOR - Long.lowestOneBit(bits | SECTOR);
    }

    /** The fewest rows that are whole sectors with each of these strides. */
    static int rowQuantum(long strideBits) {
        return SECTOR / (int) Long.lowestOneBit(strideBits | SECTOR);
    }

    /** Bytes of sectors that a line's two ends cost a tile, which writes the parts of a vector in requests of their own. */
    static long endWaste(long bits) {
        return bits % VECTOR == 0 ? sectorWaste(bits) : bits % Integer.BYTES == 0 ? 2 * SECTOR : 3 * SECTOR;
    }

    /** The least pitch of at least {@code bytes} that keeps each line at the phase that it has in memory. */
    static int pitch(long bytes, long stride) {
        return (int) (bytes + ((stride - bytes) & (VECTOR - 1)));
    }

    static int roundedUp(long bytes) {
        return Math.toIntExact(ceilDiv(bytes, VECTOR) * VECTOR);
    }

    /** All the bits that are set in some stride. The lowest is the alignment that they share. */
    static long bits(long[] strides) {
        long bits = 0;
        for (long stride : strides) {
            bits |= stride;
        }
        return bits;
    }
}
