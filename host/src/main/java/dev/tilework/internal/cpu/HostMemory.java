package dev.tilework.internal.cpu;

import dev.tilework.internal.backend.Buffer;
import dev.tilework.internal.backend.HostBuffer;
import dev.tilework.internal.jvm.Arenas;
import dev.tilework.internal.jvm.HugePages;
import dev.tilework.internal.jvm.Machine;
import java.lang.foreign.Arena;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicLong;

/** Fresh off-heap memory. All of it is an arena's, so a stale segment throws and never reads freed memory. */
final class HostMemory {
    /** The first trim starts the JVM's management server, which is too slow to do for fewer bytes. */
    private static final long MIN_TRIMMED_BYTES = 4 << 20;

    private final Slabs slabs = new Slabs();
    private final AtomicLong untrimmed = new AtomicLong();

    Optional<Buffer> allocate(long bytes) {
        Arena arena = null;
        try {
            if (bytes <= Slabs.MAX_BLOCK_BYTES) {
                return Optional.of(slabs.take((int) bytes));
            }
            boolean huge = HugePages.serve(bytes);
            arena = huge ? Arena.ofShared() : Arenas.open();
            return Optional.of(
                    new HostBuffer(huge ? HugePages.allocate(bytes, arena) : arena.allocate(bytes, 64), arena));
        } catch (OutOfMemoryError noRoom) {
            if (arena != null) {
                Arenas.close(arena);
            }
            return Optional.empty();
        }
    }

    void free(HostBuffer buffer, boolean reusable) {
        untrimmed.addAndGet(buffer.bytes());
        if (buffer.sharesArena()) {
            slabs.give(buffer, reusable);
        } else {
            Arenas.close(buffer.arena());
        }
    }

    void trim() {
        if (untrimmed.get() >= MIN_TRIMMED_BYTES) {
            untrimmed.set(0);
            Machine.trim();
        }
    }
}
