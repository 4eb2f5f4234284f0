package dev.tilework.internal.cpu.rows;

import static java.lang.foreign.ValueLayout.JAVA_BYTE;
import static java.lang.foreign.ValueLayout.JAVA_INT_UNALIGNED;
import static java.lang.foreign.ValueLayout.JAVA_LONG_UNALIGNED;
import static java.lang.foreign.ValueLayout.JAVA_SHORT_UNALIGNED;

import dev.tilework.internal.cpu.jit.Constants;
import java.lang.foreign.MemorySegment;
import java.lang.invoke.MethodHandles;

/** Runs only as a {@link Specialised} copy. A piece moves as whole words, and then one that overlaps them to reach its end. */
public final class RowLoop implements RowMover.Loop {
    private static final Constants CONSTANTS = Constants.of(MethodHandles.lookup());
    private static final Class<? extends MemorySegment> SOURCE = CONSTANTS.source();
    private static final Class<? extends MemorySegment> TARGET = CONSTANTS.target();

    /** 0 leaves each piece to the library. */
    private static final int WIDTH = CONSTANTS.integer(0);

    private static final long FROM_STRIDE = CONSTANTS.numbers()[1];
    private static final long TO_STRIDE = CONSTANTS.numbers()[2];

    private static final int WORD = Math.min(Integer.highestOneBit(WIDTH), Long.BYTES);
    private static final int REST = WIDTH == 0 ? 0 : WIDTH % WORD;
    private static final int LAST_WORD = REST == 0 ? 0 : Integer.highestOneBit(2 * REST - 1);

    @Override
    public void copy(
            MemorySegment anySource,
            long from,
            long fromStride,
            MemorySegment anyTarget,
            long to,
            long toStride,
            long width,
            int count) {
        MemorySegment source = SOURCE.cast(anySource);
        MemorySegment target = TARGET.cast(anyTarget);
        if (FROM_STRIDE == Constants.VARIABLE && TO_STRIDE == Constants.VARIABLE) {
            // The JIT cannot count this loop, and so gives it no set-up.
            for (long end = to + count * toStride; to < end; from += fromStride, to += toStride) {
                if (WIDTH == 0) {
                    MemorySegment.copy(source, JAVA_BYTE, from, target, JAVA_BYTE, to, width);

                } else {
                    piece(source, from, 0, target, to, 0);
                }
            }
            return;
        }
        long fromStep = FROM_STRIDE == Constants.VARIABLE ? fromStride : FROM_STRIDE;
        long toStep = TO_STRIDE == Constants.VARIABLE ? toStride : TO_STRIDE;
        for (int i = 0; i < count; i++) {
            piece(source, from, i * fromStep, target, to, i * toStep);
        }
    }

    /** What changes from piece to piece is added last, which is the only form whose bounds checks the JIT hoists. */
    private static void piece(MemorySegment source, long from, long in, MemorySegment target, long to, long out) {
        word(WORD, source, from + in, target, to + out);
        for (int at = Long.BYTES; at <= WIDTH - Long.BYTES; at += Long.BYTES) {
            target.set(JAVA_LONG_UNALIGNED, to + at + out, source.get(JAVA_LONG_UNALIGNED, from + at + in));
        }
        if (REST > 0) {
            word(LAST_WORD, source, from + (WIDTH - LAST_WORD) + in, target, to + (WIDTH - LAST_WORD) + out);
        }
    }

    private static void word(int bytes, MemorySegment source, long from, MemorySegment target, long to) {
        switch (bytes) {
            case 1 -> target.set(JAVA_BYTE, to, source.get(JAVA_BYTE, from));
            case 2 -> target.set(JAVA_SHORT_UNALIGNED, to, source.get(JAVA_SHORT_UNALIGNED, from));
            case 4 -> target.set(JAVA_INT_UNALIGNED, to, source.get(JAVA_INT_UNALIGNED, from));
            default -> target.set(JAVA_LONG_UNALIGNED, to, source.get(JAVA_LONG_UNALIGNED, from));
        }
    }
}
