package dev.tilework.internal.cpu;

import java.lang.foreign.MemorySegment;
import java.nio.ByteOrder;
import jdk.incubator.vector.ByteVector;
import jdk.incubator.vector.VectorMask;
import jdk.incubator.vector.VectorShape;
import jdk.incubator.vector.VectorSpecies;

/** The Vector API's row loops. Each is a small method of its own, so that the JIT inlines all its vector calls. */
final class VectorRowLoops extends RowLoops {
    private static final VectorSpecies<Byte> WIDEST = Vectors.FORCED_BITS == 0
            ? ByteVector.SPECIES_PREFERRED
            : VectorSpecies.of(byte.class, VectorShape.forBitSize(Vectors.FORCED_BITS));

    static final int BYTES = WIDEST.length();

    private static final VectorSpecies<Byte> BYTES_16 = ByteVector.SPECIES_128;
    private static final VectorSpecies<Byte> BYTES_32 = ByteVector.SPECIES_256;
    private static final ByteOrder ORDER = ByteOrder.nativeOrder();

    /** Returns the twin's type, so that the verifier does not load this class where the Vector API is absent. */
    static RowLoops create() {
        return new VectorRowLoops();
    }

    @Override
    int vectorBytes() {
        return BYTES;
    }

    @Override
    void wide(
            MemorySegment source,
            long from,
            long fromStep,
            MemorySegment target,
            long to,
            long toStep,
            int width,
            int rows) {
        if (width > 2 * BYTES) {
            many(source, from, fromStep, target, to, toStep, width - BYTES, rows);
        } else if (width >= BYTES) {
            twoWidest(source, from, fromStep, target, to, toStep, width - BYTES, rows);
        } else if (width >= 32) {
            two32(source, from, fromStep, target, to, toStep, width - 32, rows);
        } else {
            two16(source, from, fromStep, target, to, toStep, width - 16, rows);
        }
    }

    private static void two16(
            MemorySegment source,
            long from,
            long fromStep,
            MemorySegment target,
            long to,
            long toStep,
            int last,
            int rows) {
        for (int row = 0; row < rows; row++, from += fromStep, to += toStep) {
            ByteVector.fromMemorySegment(BYTES_16, source, from, ORDER).intoMemorySegment(target, to, ORDER);
            if (last > 0) {
                ByteVector.fromMemorySegment(BYTES_16, source, from + last, ORDER)
                        .intoMemorySegment(target, to + last, ORDER);
            }
        }
    }

    private static void two32(
            MemorySegment source,
            long from,
            long fromStep,
            MemorySegment target,
            long to,
            long toStep,
            int last,
            int rows) {
        for (int row = 0; row < rows; row++, from += fromStep, to += toStep) {
            ByteVector.fromMemorySegment(BYTES_32, source, from, ORDER).intoMemorySegment(target, to, ORDER);
            if (last > 0) {
                ByteVector.fromMemorySegment(BYTES_32, source, from + last, ORDER)
                        .intoMemorySegment(target, to + last, ORDER);
            }
        }
    }

    private static void twoWidest(
            MemorySegment source,
            long from,
            long fromStep,
            MemorySegment target,
            long to,
            long toStep,
            int last,
            int rows) {
        for (int row = 0; row < rows; row++, from += fromStep, to += toStep) {
            ByteVector.fromMemorySegment(WIDEST, source, from, ORDER).intoMemorySegment(target, to, ORDER);
            if (last > 0) {
                ByteVector.fromMemorySegment(WIDEST, source, from + last, ORDER)
                        .intoMemorySegment(target, to + last, ORDER);
            }
        }
    }

    private static void many(
            MemorySegment source,
            long from,
            long fromStep,
            MemorySegment target,
            long to,
            long toStep,
            int last,
            int rows) {
        // One flat loop: the JIT would give a short inner one a set-up that costs more than its body.
        int done = 0;
        for (int row = 0; row < rows; ) {
            int at = Math.min(done, last);
            ByteVector.fromMemorySegment(WIDEST, source, from + at, ORDER).intoMemorySegment(target, to + at, ORDER);
            done += BYTES;
            if (at == last) {
                done = 0;
                from += fromStep;
                to += toStep;
                row++;
            }
        }
    }

    @Override
    void move(long[] sources, int[] strides, int[] columns, int moveBytes, int rows, long to, long rowBytes) {
        if (moveBytes == BYTES) {
            widestMoves(sources, strides, columns, rows, to, rowBytes);
        } else {
            halfMoves(sources, strides, columns, rows, to, rowBytes);
        }
    }

    private static void widestMoves(long[] sources, int[] strides, int[] columns, int rows, long to, long rowBytes) {
        for (int row = 0; row < rows; row++, to += rowBytes) {
            for (int move = 0; move < sources.length; move++) {
                ByteVector.fromMemorySegment(WIDEST, Addresses.ALL, sources[move] + (long) row * strides[move], ORDER)
                        .intoMemorySegment(Addresses.ALL, to + columns[move], ORDER);
            }
        }
    }

    private static void halfMoves(long[] sources, int[] strides, int[] columns, int rows, long to, long rowBytes) {
        for (int row = 0; row < rows; row++, to += rowBytes) {
            for (int move = 0; move < sources.length; move++) {
                ByteVector.fromMemorySegment(BYTES_32, Addresses.ALL, sources[move] + (long) row * strides[move], ORDER)
                        .intoMemorySegment(Addresses.ALL, to + columns[move], ORDER);
            }
        }
    }

    @Override
    void fourRuns(MemorySegment source, long from, long fromGap, MemorySegment target, long to, long toGap, int bytes) {
        // After the first vector the stores are aligned, at least in the first run, so that they straddle no cache
        // lines.
        int skew = (int) (target.address() + to) & (BYTES - 1);
        for (int next = -skew; next < bytes; next += BYTES) {
            long at = Math.min(Math.max(next, 0), bytes - BYTES);
            ByteVector.fromMemorySegment(WIDEST, source, from + at, ORDER).intoMemorySegment(target, to + at, ORDER);
            ByteVector.fromMemorySegment(WIDEST, source, from + fromGap + at, ORDER)
                    .intoMemorySegment(target, to + toGap + at, ORDER);
            ByteVector.fromMemorySegment(WIDEST, source, from + 2 * fromGap + at, ORDER)
                    .intoMemorySegment(target, to + 2 * toGap + at, ORDER);
            ByteVector.fromMemorySegment(WIDEST, source, from + 3 * fromGap + at, ORDER)
                    .intoMemorySegment(target, to + 3 * toGap + at, ORDER);
        }
    }

    @Override
    void weave(Weave weave, MemorySegment[] sources, long[] from, MemorySegment target, long to, int steps) {
        int count = sources.length;
        int second = Math.min(1, count - 1);
        int third = Math.min(2, count - 1);
        MemorySegment source0 = sources[0];
        MemorySegment source1 = sources[second];
        MemorySegment source2 = sources[third];
        MemorySegment source3 = sources[count - 1];
        long from0 = from[0];
        long from1 = from[second];
        long from2 = from[third];
        long from3 = from[count - 1];
        long rows = weave.rowsPerStep();
        long step0 = rows * weave.stride(0);
        long step1 = rows * weave.stride(second);
        long step2 = rows * weave.stride(third);
        long step3 = rows * weave.stride(count - 1);
        long toStep = rows * weave.width();
        ByteVector lanes = ByteVector.fromArray(WIDEST, weave.lanes, 0);
        ByteVector owners = ByteVector.fromArray(WIDEST, weave.owners, 0);
        VectorMask<Byte> owned1 = owners.eq((byte) 1);
        VectorMask<Byte> owned2 = owners.eq((byte) 2);
        VectorMask<Byte> owned3 = owners.eq((byte) 3);
        if (count <= 2) {
            for (int step = 0; step < steps; step++, from0 += step0, from1 += step1, to += toStep) {
                lanes.selectFrom(ByteVector.fromMemorySegment(WIDEST, source0, from0, ORDER))
                        .blend(lanes.selectFrom(ByteVector.fromMemorySegment(WIDEST, source1, from1, ORDER)), owned1)
                        .intoMemorySegment(target, to, ORDER);
            }
            return;
        }
        for (int step = 0;
                step < steps;
                step++, from0 += step0, from1 += step1, from2 += step2, from3 += step3, to += toStep) {
            lanes.selectFrom(ByteVector.fromMemorySegment(WIDEST, source0, from0, ORDER))
                    .blend(lanes.selectFrom(ByteVector.fromMemorySegment(WIDEST, source1, from1, ORDER)), owned1)
                    .blend(lanes.selectFrom(ByteVector.fromMemorySegment(WIDEST, source2, from2, ORDER)), owned2)
                    .blend(lanes.selectFrom(ByteVector.fromMemorySegment(WIDEST, source3, from3, ORDER)), owned3)
                    .intoMemorySegment(target, to, ORDER);
        }
    }
}
