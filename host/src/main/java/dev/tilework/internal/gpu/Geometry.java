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
    public static final int MAX_GROUP_SEGMENTS = 256;
    public static final int SEGMENT_BYTES = 32;
    public static final int MAX_PAD_AXES = 6;

    /** Kernels divide slot numbers by multiplying, which is exact below 2^31. */
    static final long MAX_SLOTS = 1L << 30;

    /** Shared memory for the record of the piece that a block works on. */
    public static final int PIECE_BYTES = 1664;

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

    /**
     * A kernel's time over a plain copy's, from its traffic over the copy's and its instructions for each output vector. An
     * H100 issues about 158 integer instructions in the time that its memory takes; the small last term breaks ties.
     */
    static double load(double traffic, double instructions) {
        return Math.max(traffic, instructions / 158) + instructions / 2000;
    }

    /** Instructions for each vector of a staged tile, with its share of working out the offsets. Counted from the PTX. */
    static double stagedInstructions(int unit, double tilesPerBlock) {
        return 30 + 56.0 / unit + (330 + 700.0 / unit) / Math.max(tilesPerBlock, 1);
    }

    /** The fewest rows after which rows with these strides are back at the same phase. */
    static int rowQuantum(long strideBits) {
        return VECTOR / (int) Long.lowestOneBit(strideBits | VECTOR);
    }

    /** Threads for a staged tile: whole warps, each with all its slots in use. */
    static int stagedThreads(long slots) {
        return (int) ceilDiv(slots, SLOTS_PER_THREAD * WARP) * WARP;
    }

    /** The staged tile, then one line that holds a pad's fill. */
    static int stagedTileBytes(int threads) {
        return threads * SLOTS_PER_THREAD * VECTOR + 128;
    }

    /** Shared memory's banks are words, so 8-byte units are gathered as two. */
    static int stagedUnit(int unit) {
        return unit == 8 ? 4 : unit;
    }

    /** Registers that the staged kernels are compiled to; smaller units keep more offsets. */
    static int stagedRegisters(int unit) {
        return unit == 1 ? 128 : unit == VECTOR ? 64 : 80;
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
