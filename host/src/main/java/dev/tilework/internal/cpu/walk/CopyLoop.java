package dev.tilework.internal.cpu.walk;

import static java.lang.foreign.ValueLayout.JAVA_BYTE;

import dev.tilework.internal.cpu.jit.Constants;
import java.lang.foreign.MemorySegment;
import java.lang.invoke.MethodHandles;

/** Runs only as a {@link Specialised} copy. */
public final class CopyLoop extends Copier {
    private static final Constants CONSTANTS = Constants.of(MethodHandles.lookup());
    private static final Class<? extends MemorySegment> SOURCE = CONSTANTS.source();
    private static final Class<? extends MemorySegment> TARGET = CONSTANTS.target();

    /** The form with layouts goes straight to the JVM's copy. The other moves short runs by a loop of its own. */
    @Override
    void between(MemorySegment source, long from, MemorySegment target, long to, long bytes) {
        MemorySegment.copy(SOURCE.cast(source), JAVA_BYTE, from, TARGET.cast(target), JAVA_BYTE, to, bytes);
    }
}
