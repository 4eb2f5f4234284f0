package dev.tilework.internal.cpu.walk;

import static java.lang.foreign.ValueLayout.JAVA_BYTE;

import dev.tilework.internal.cpu.jit.Constants;
import java.lang.foreign.MemorySegment;
import java.lang.invoke.MethodHandles;

/** Runs only as a {@link Specialised} copy. */
public final class PrefetchLoop implements Prefetcher {
    private static final Class<? extends MemorySegment> MEMORY =
            Constants.of(MethodHandles.lookup()).source();

    @Override
    public int touch(MemorySegment anyMemory, long at, int lines) {
        MemorySegment memory = MEMORY.cast(anyMemory);
        int sum = 0;

        for (int line = 0; line < lines; line++) {
            sum += memory.get(JAVA_BYTE, at + 64L * line);
        }
        return sum;
    }
}
