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
    private static final int LAST = WIDTH - LAST_WORD;

    /** The JIT gives a loop whose step it can see a set-up, which pays only if that saves bounds checks. */
    private static final boolean COUNTED = FROM_STRIDE != Constants.VARIABLE || TO_STRIDE != Constants.VARIABLE;

    @Override
    public void copy(
            MemorySegment anySource,
            long from,
            long fromStride,
            MemorySegment anyTarget,
            long to,
            long toStride,
            long width,
            int count,
            int one) {
        MemorySegment source = SOURCE.cast(anySource);
        MemorySegment target = TARGET.cast(anyTarget);
        long fromStep = FROM_STRIDE == Constants.VARIABLE ? fromStride : FROM_STRIDE;
        long toStep = TO_STRIDE == Constants.VARIABLE ? toStride : TO_STRIDE;
        for (int i = 0; i < count; i += COUNTED ? 1 : one, from += COUNTED ? 0 : fromStep, to += COUNTED ? 0 : toStep) {
            long in = COUNTED ? i * fromStep : 0;
            long out = COUNTED ? i * toStep : 0;
            switch (WORD) {
                case 0 -> MemorySegment.copy(source, JAVA_BYTE, from + in, target, JAVA_BYTE, to + out, width);
                case 1 -> target.set(JAVA_BYTE, to + out, source.get(JAVA_BYTE, from + in));
                case 2 -> target.set(JAVA_SHORT_UNALIGNED, to + out, source.get(JAVA_SHORT_UNALIGNED, from + in));
                case 4 -> target.set(JAVA_INT_UNALIGNED, to + out, source.get(JAVA_INT_UNALIGNED, from + in));
                default -> target.set(JAVA_LONG_UNALIGNED, to + out, source.get(JAVA_LONG_UNALIGNED, from + in));
            }

            for (int at = Long.BYTES; at <= WIDTH - Long.BYTES; at += Long.BYTES) {
                target.set(JAVA_LONG_UNALIGNED, to + at + out, source.get(JAVA_LONG_UNALIGNED, from + at + in));
            }
            switch (LAST_WORD) {
                case 0 -> {}
                case 1 -> target.set(JAVA_BYTE, to + LAST + out, source.get(JAVA_BYTE, from + LAST + in));
                case 2 ->
                    target.set(
                            JAVA_SHORT_UNALIGNED, to + LAST + out, source.get(JAVA_SHORT_UNALIGNED, from + LAST + in));
                case 4 ->
                    target.set(JAVA_INT_UNALIGNED, to + LAST + out, source.get(JAVA_INT_UNALIGNED, from + LAST + in));
                default ->
                    target.set(JAVA_LONG_UNALIGNED, to + LAST + out, source.get(JAVA_LONG_UNALIGNED, from + LAST + in));
            }
        }
    }
}
