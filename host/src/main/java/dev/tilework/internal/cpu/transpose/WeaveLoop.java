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
public final class WeaveLoop implements WeaveMover.Loop {
    private static final Constants CONSTANTS = Constants.of(MethodHandles.lookup());
    private static final Class<? extends MemorySegment> SOURCE = CONSTANTS.source();
    private static final Class<? extends MemorySegment> TARGET = CONSTANTS.target();
    private static final int PIECE = CONSTANTS.integer(0);
    private static final int PLANES = CONSTANTS.integer(1);
    private static final long PIXEL = (long) PIECE * PLANES;
    private static final int BITS = 8 * PIECE;
    private static final long PIECES = PIECE == 1 ? BYTES : PIECE == 2 ? SHORTS : INTS;
    private static final long PAIRS = PIECE == 1 ? SHORTS : INTS;

    /** Unrolling the loop for many wide planes takes the JIT most of a second. A step that it cannot see prevents that. */
    private static final boolean UNROLLS = PIECE < 4 || PLANES == 2;

    @Override
    public void weave(
            MemorySegment first,
            long from0,
            MemorySegment second,
            long from1,
            MemorySegment third,
            long from2,
            MemorySegment fourth,
            long from3,
            MemorySegment anyTarget,
            long to,
            int groups,
            int one) {
        MemorySegment plane0 = SOURCE.cast(first);
        MemorySegment plane1 = SOURCE.cast(second);
        MemorySegment plane2 = SOURCE.cast(third);
        MemorySegment plane3 = SOURCE.cast(fourth);
        MemorySegment target = TARGET.cast(anyTarget);
        for (int i = 0; i < groups; i += UNROLLS ? 1 : one) {
            long a = plane0.get(JAVA_LONG_UNALIGNED, from0 + 8L * i);
            long b = plane1.get(JAVA_LONG_UNALIGNED, from1 + 8L * i);
            long c = PLANES > 2 ? plane2.get(JAVA_LONG_UNALIGNED, from2 + 8L * i) : 0;
            long d = PLANES > 3 ? plane3.get(JAVA_LONG_UNALIGNED, from3 + 8L * i) : 0;
            long at = 8L * PLANES * i;
            if (PIECE == 8) {
                target.set(JAVA_LONG_UNALIGNED, to + at, a);
                target.set(JAVA_LONG_UNALIGNED, to + 8 + at, b);
                if (PLANES > 2) {
                    target.set(JAVA_LONG_UNALIGNED, to + 16 + at, c);
                }
                if (PLANES > 3) {
                    target.set(JAVA_LONG_UNALIGNED, to + 24 + at, d);
                }
                continue;
            }
            // The first two planes, and the last two, of the even pixels and of the odd ones.
            long evenFront = evens(a, b, BITS, PIECES);
            long oddFront = odds(a, b, BITS, PIECES);
            long evenBack = PLANES == 3 ? c : evens(c, d, BITS, PIECES);
            long oddBack = PLANES == 3 ? c >>> BITS : odds(c, d, BITS, PIECES);
            if (PIECE == 4) {
                target.set(JAVA_LONG_UNALIGNED, to + at, evenFront);
                if (PLANES > 2) {
                    target.set(JAVA_LONG_UNALIGNED, to + 8 + at, evenBack);
                }
                target.set(JAVA_LONG_UNALIGNED, to + PIXEL + at, oddFront);
                if (PLANES > 2) {
                    target.set(JAVA_LONG_UNALIGNED, to + PIXEL + 8 + at, oddBack);
                }
            } else if (PLANES == 2) {
                long low = PIECE == 1 ? evens(evenFront, oddFront, 16, SHORTS) : evenFront;
                long high = PIECE == 1 ? odds(evenFront, oddFront, 16, SHORTS) : oddFront;
                target.set(JAVA_LONG_UNALIGNED, to + at, evens(low, high, 32, INTS));
                target.set(JAVA_LONG_UNALIGNED, to + 8 + at, odds(low, high, 32, INTS));
            } else {
                long pixel0 = evens(evenFront, evenBack, 2 * BITS, PAIRS);
                long pixel1 = evens(oddFront, oddBack, 2 * BITS, PAIRS);
                long pixel2 = odds(evenFront, evenBack, 2 * BITS, PAIRS);
                long pixel3 = odds(oddFront, oddBack, 2 * BITS, PAIRS);
                // Each store has four pieces. If a pixel has only three, the next overwrites the last.
                if (PIECE == 2) {
                    target.set(JAVA_LONG_UNALIGNED, to + at, pixel0);
                    target.set(JAVA_LONG_UNALIGNED, to + PIXEL + at, pixel1);
                    target.set(JAVA_LONG_UNALIGNED, to + 2 * PIXEL + at, pixel2);
                    target.set(JAVA_LONG_UNALIGNED, to + 3 * PIXEL + at, pixel3);
                } else {
                    target.set(JAVA_INT_UNALIGNED, to + at, (int) pixel0);
                    target.set(JAVA_INT_UNALIGNED, to + PIXEL + at, (int) pixel1);
                    target.set(JAVA_INT_UNALIGNED, to + 2 * PIXEL + at, (int) pixel2);
                    target.set(JAVA_INT_UNALIGNED, to + 3 * PIXEL + at, (int) pixel3);
                    target.set(JAVA_INT_UNALIGNED, to + 4 * PIXEL + at, (int) (pixel0 >>> 32));
                    target.set(JAVA_INT_UNALIGNED, to + 5 * PIXEL + at, (int) (pixel1 >>> 32));
                    target.set(JAVA_INT_UNALIGNED, to + 6 * PIXEL + at, (int) (pixel2 >>> 32));
                    target.set(JAVA_INT_UNALIGNED, to + 7 * PIXEL + at, (int) (pixel3 >>> 32));
                }
            }
        }
    }
}
