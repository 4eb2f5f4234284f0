package dev.tilework.internal.cpu.shuffle;

import static java.lang.foreign.ValueLayout.JAVA_LONG_UNALIGNED;

import dev.tilework.internal.cpu.jit.Constants;
import java.lang.foreign.MemorySegment;
import java.lang.invoke.MethodHandles;

/** Runs only as a {@link Specialised} copy. What a store writes past its group, the next one overwrites. */
public final class ShuffleLoop implements ShuffleMover.Loop {
    private static final Constants CONSTANTS = Constants.of(MethodHandles.lookup());
    private static final Class<? extends MemorySegment> SOURCE = CONSTANTS.source();
    private static final Class<? extends MemorySegment> TARGET = CONSTANTS.target();

    // The JIT drops each rotation whose mask is 0.
    private static final long MASK_0 = CONSTANTS.numbers()[0];
    private static final long MASK_1 = CONSTANTS.numbers()[1];
    private static final long MASK_2 = CONSTANTS.numbers()[2];
    private static final long MASK_3 = CONSTANTS.numbers()[3];
    private static final long MASK_4 = CONSTANTS.numbers()[4];
    private static final long MASK_5 = CONSTANTS.numbers()[5];
    private static final long MASK_6 = CONSTANTS.numbers()[6];
    private static final long MASK_7 = CONSTANTS.numbers()[7];
    private static final boolean REVERSES = CONSTANTS.integer(8) == 1;
    private static final long FROM_STRIDE = CONSTANTS.numbers()[9];
    private static final long TO_STRIDE = CONSTANTS.numbers()[10];

    @Override
    public void shuffle(MemorySegment anySource, long from, MemorySegment anyTarget, long to, int groups) {
        MemorySegment source = SOURCE.cast(anySource);
        MemorySegment target = TARGET.cast(anyTarget);
        for (int i = 0; i < groups; i++) {
            long loaded = source.get(JAVA_LONG_UNALIGNED, from + i * FROM_STRIDE);
            long word = REVERSES ? Long.reverseBytes(loaded) : loaded;
            long shuffled = (word & MASK_0)
                    | (((word << 8) | (word >>> 56)) & MASK_1)
                    | (((word << 16) | (word >>> 48)) & MASK_2)
                    | (((word << 24) | (word >>> 40)) & MASK_3)
                    | (((word << 32) | (word >>> 32)) & MASK_4)
                    | (((word << 40) | (word >>> 24)) & MASK_5)
                    | (((word << 48) | (word >>> 16)) & MASK_6)
                    | (((word << 56) | (word >>> 8)) & MASK_7);
            target.set(JAVA_LONG_UNALIGNED, to + i * TO_STRIDE, shuffled);
        }
    }
}
