package dev.tilework.internal.cpu.transpose;

import static java.lang.foreign.ValueLayout.JAVA_BYTE;
import static java.lang.foreign.ValueLayout.JAVA_INT_UNALIGNED;
import static java.lang.foreign.ValueLayout.JAVA_LONG_UNALIGNED;
import static java.lang.foreign.ValueLayout.JAVA_SHORT_UNALIGNED;

import dev.tilework.internal.cpu.jit.Constants;
import java.lang.foreign.MemorySegment;
import java.lang.invoke.MethodHandles;

/** Writes the rows of a turned {@link Stage}. It runs only as a {@link Specialised} copy. */
public final class TransposeLoop implements TransposeMover.Loop {
    private static final Constants CONSTANTS = Constants.of(MethodHandles.lookup());
    private static final Class<? extends MemorySegment> TARGET = CONSTANTS.target();
    private static final int PIECE = CONSTANTS.integer(0);
    private static final int SIDE = Long.BYTES / PIECE;

    @Override
    public void write(long[] stage, int pitch, MemorySegment anyTarget, long to, long stride, int rows, int rowBytes) {
        MemorySegment target = TARGET.cast(anyTarget);
        for (int row = 0; row < rows; row++, to += stride) {
            int index = (row & (SIDE - 1)) * PIECE * Stage.PLANE + row / SIDE;
            long at = to;
            // The JIT cannot count this loop, and so gives it no set-up, which would cost more than a short row.
            for (int end = index + rowBytes / Long.BYTES * pitch; index < end; index += pitch, at += Long.BYTES) {
                target.set(JAVA_LONG_UNALIGNED, at, stage[index]);
            }
            for (int done = 0; done < (rowBytes & 7); done += PIECE) {
                long rest = stage[index] >>> (8 * done);
                switch (PIECE) {
                    case 1 -> target.set(JAVA_BYTE, at + done, (byte) rest);
                    case 2 -> target.set(JAVA_SHORT_UNALIGNED, at + done, (short) rest);
                    default -> target.set(JAVA_INT_UNALIGNED, at + done, (int) rest);
                }
            }
        }
    }
}
