package dev.tilework.internal.gpu.common;

import static java.lang.Math.ceilDiv;

/** Arithmetic on alignments. */
public final class Geometry {

    /** What a block has of shared memory without asking for more. */
    public static final int PLAIN_SHARED_BYTES = 48 << 10;

    /** The most memory that a tile's rows may span, since the kernels hold offsets within a tile in 32 bits. */
    public static final long MAX_TILE_SPAN_BYTES = 1L << 30;

    /** Kernels divide item numbers by multiplying, which is exact below 2^31. */
    public static final long MAX_ITEMS = 1L << 30;

    private Geometry() {}

    /** The most aligned vectors that a run touches, if it starts at {@code phase} plus any multiple of the strides. */
    public static long vectorsTouched(long bytes, long phase, long strideBits) {
        return ceilDiv(longestLead(Kernel.VECTOR, phase, strideBits) + bytes, Kernel.VECTOR);
    }

    /** The most bytes by which such a run can start after a multiple of {@code alignment}, a power of two. */
    public static long longestLead(int alignment, long phase, long strideBits) {
        long step = Long.lowestOneBit(strideBits | alignment);
        return alignment - step + (phase & (step - 1));
    }

    /** The fewest rows whose bytes make whole sectors, for each of these strides. */
    public static int rowQuantum(long strideBits) {
        return Kernel.SECTOR / (int) Long.lowestOneBit(strideBits | Kernel.SECTOR);
    }

    /** The least pitch of at least {@code bytes} that keeps each row at the phase that it has in memory. */
    public static int pitch(long bytes, long stride) {
        return (int) (bytes + ((stride - bytes) & (Kernel.VECTOR - 1)));
    }

    public static int roundedUp(long bytes) {
        return Math.toIntExact(ceilDiv(bytes, Kernel.VECTOR) * Kernel.VECTOR);
    }

    /** All the bits that are set in some stride. The lowest is the alignment that they share. */
    public static long bits(long[] strides) {
        long bits = 0;
        for (long stride : strides) {
            bits |= stride;
        }
        return bits;
    }
}
