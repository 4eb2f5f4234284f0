package dev.tilework.internal.cpu.convert;

import static java.lang.foreign.ValueLayout.JAVA_BYTE;
import static java.lang.foreign.ValueLayout.JAVA_INT_UNALIGNED;
import static java.lang.foreign.ValueLayout.JAVA_SHORT_UNALIGNED;

import dev.tilework.internal.cpu.jit.Constants;
import java.lang.foreign.MemorySegment;
import java.lang.invoke.MethodHandles;

/** Runs only as a {@link Specialised} copy. */
public final class TableLoop implements TableMover.Loop {
    private static final Constants CONSTANTS = Constants.of(MethodHandles.lookup());
    private static final Class<? extends MemorySegment> SOURCE = CONSTANTS.source();
    private static final Class<? extends MemorySegment> TARGET = CONSTANTS.target();
    private static final int FROM_BYTES = CONSTANTS.integer(0);
    private static final int TO_BYTES = CONSTANTS.integer(1);
    private static final long FROM_STRIDE = CONSTANTS.numbers()[2];
    private static final long TO_STRIDE = CONSTANTS.numbers()[3];

    @Override
    public void lookUp(
            int[] table,
            MemorySegment anySource,
            long from,
            long fromStride,
            MemorySegment anyTarget,
            long to,
            long toStride,
            int count) {
        MemorySegment source = SOURCE.cast(anySource);
        MemorySegment target = TARGET.cast(anyTarget);
        long fromStep = FROM_STRIDE == Constants.VARIABLE ? fromStride : FROM_STRIDE;
        long toStep = TO_STRIDE == Constants.VARIABLE ? toStride : TO_STRIDE;
        for (int i = 0; i < count; i++) {
            int code = FROM_BYTES == 1
                    ? source.get(JAVA_BYTE, from + i * fromStep)
                    : source.get(JAVA_SHORT_UNALIGNED, from + i * fromStep);
            // Masking with the length lets the JIT drop the bounds check.
            int value = table[code & (table.length - 1)];
            switch (TO_BYTES) {
                case 1 -> target.set(JAVA_BYTE, to + i * toStep, (byte) value);
                case 2 -> target.set(JAVA_SHORT_UNALIGNED, to + i * toStep, (short) value);
                default -> target.set(JAVA_INT_UNALIGNED, to + i * toStep, value);
            }
        }
    }
}
