package dev.tilework.internal.cpu.resample;

import static java.lang.foreign.ValueLayout.JAVA_INT_UNALIGNED;
import static java.lang.foreign.ValueLayout.JAVA_LONG_UNALIGNED;

import dev.tilework.internal.cpu.jit.Constants;
import java.lang.foreign.MemorySegment;
import java.lang.invoke.MethodHandles;

/** Runs only as a {@link Specialised} copy. */
public final class GatherLoop implements PlaneReader.Loop {
    private static final Constants CONSTANTS = Constants.of(MethodHandles.lookup());
    private static final Class<? extends MemorySegment> SOURCE = CONSTANTS.source();
    private static final boolean PAIRS = CONSTANTS.integer(0) == 2;

    @Override
    public void gather(MemorySegment anySource, long base, long[] offsets, int count, int[] words, long[] pairs) {
        MemorySegment source = SOURCE.cast(anySource);
        for (int i = 0; i < count; i++) {
            if (PAIRS) {
                pairs[i] = source.get(JAVA_LONG_UNALIGNED, base + offsets[i]);
            } else {
                words[i] = source.get(JAVA_INT_UNALIGNED, base + offsets[i]);
            }
        }
    }
}
