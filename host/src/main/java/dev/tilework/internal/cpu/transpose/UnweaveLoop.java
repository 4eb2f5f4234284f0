package dev.tilework.internal.cpu.transpose;

import static dev.tilework.internal.cpu.transpose.Butterfly.BYTES;
import static dev.tilework.internal.cpu.transpose.Butterfly.INTS;
import static dev.tilework.internal.cpu.transpose.Butterfly.SHORTS;
import static dev.tilework.internal.cpu.transpose.Butterfly.evens;
import static dev.tilework.internal.cpu.transpose.Butterfly.odds;
import static java.lang.foreign.ValueLayout.JAVA_INT_UNALIGNED;
import static java.lang.foreign.ValueLayout.JAVA_LONG_UNALIGNED;

import dev.tilework.internal.cpu.jit.Constants;
import java.lang.foreign.MemorySegment;
import java.lang.invoke.MethodHandles;

/** Runs only as a {@link Specialised} copy. A group is one long of each plane. */
public final class UnweaveLoop implements UnweaveMover.Loop {
    private static final Constants CONSTANTS = Constants.of(MethodHandles.lookup());
    private static final Class<? extends MemorySegment> SOURCE = CONSTANTS.source();
    private static final Class<? extends MemorySegment> TARGET = CONSTANTS.target();
    private static final int PIECE = CONSTANTS.integer(0);
    private static final int PLANES = CONSTANTS.integer(1);
    private static final long PIXEL = CONSTANTS.numbers()[2];
    private static final long GROUP = Long.BYTES / PIECE * PIXEL;
    private static final int BITS = 8 * PIECE;
    private static final long PIECES = PIECE == 1 ? BYTES : SHORTS;
    private static final long PAIRS = PIECE == 1 ? SHORTS : INTS;

    @Override
    public void unweave(
            MemorySegment anySource, long from, MemorySegment anyTarget, long to, long planeStride, int groups) {
        MemorySegment source = SOURCE.cast(anySource);
        MemorySegment target = TARGET.cast(anyTarget);
        long to1 = to + planeStride;
        long to2 = to1 + planeStride;
        long to3 = to2 + planeStride;
        for (int i = 0; i < groups; i++) {
            long at = i * GROUP;
            // Four channels of a pixel and, if they are bytes, those of the fourth pixel after it.
            long pixel0 = PIECE == 2
                    ? source.get(JAVA_LONG_UNALIGNED, from + at)
                    : (source.get(JAVA_INT_UNALIGNED, from + at) & INTS)
                            | ((long) source.get(JAVA_INT_UNALIGNED, from + 4 * PIXEL + at) << 32);
            long pixel1 = PIECE == 2
                    ? source.get(JAVA_LONG_UNALIGNED, from + PIXEL + at)
                    : (source.get(JAVA_INT_UNALIGNED, from + PIXEL + at) & INTS)
                            | ((long) source.get(JAVA_INT_UNALIGNED, from + 5 * PIXEL + at) << 32);
            long pixel2 = PIECE == 2
                    ? source.get(JAVA_LONG_UNALIGNED, from + 2 * PIXEL + at)
                    : (source.get(JAVA_INT_UNALIGNED, from + 2 * PIXEL + at) & INTS)
                            | ((long) source.get(JAVA_INT_UNALIGNED, from + 6 * PIXEL + at) << 32);
            long pixel3 = PIECE == 2
                    ? source.get(JAVA_LONG_UNALIGNED, from + 3 * PIXEL + at)
                    : (source.get(JAVA_INT_UNALIGNED, from + 3 * PIXEL + at) & INTS)
                            | ((long) source.get(JAVA_INT_UNALIGNED, from + 7 * PIXEL + at) << 32);

            long evenFront = evens(pixel0, pixel2, 2 * BITS, PAIRS);
            long oddFront = evens(pixel1, pixel3, 2 * BITS, PAIRS);
            long evenBack = odds(pixel0, pixel2, 2 * BITS, PAIRS);
            long oddBack = odds(pixel1, pixel3, 2 * BITS, PAIRS);
            target.set(JAVA_LONG_UNALIGNED, to + 8L * i, evens(evenFront, oddFront, BITS, PIECES));
            target.set(JAVA_LONG_UNALIGNED, to1 + 8L * i, odds(evenFront, oddFront, BITS, PIECES));
            if (PLANES > 2) {
                target.set(JAVA_LONG_UNALIGNED, to2 + 8L * i, evens(evenBack, oddBack, BITS, PIECES));
            }
            if (PLANES > 3) {
                target.set(JAVA_LONG_UNALIGNED, to3 + 8L * i, odds(evenBack, oddBack, BITS, PIECES));
            }
        }
    }
}
