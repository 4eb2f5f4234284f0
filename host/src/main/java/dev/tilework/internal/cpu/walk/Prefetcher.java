package dev.tilework.internal.cpu.walk;

import dev.tilework.internal.cpu.jit.Specialised;
import java.lang.foreign.MemorySegment;

/** Reads a byte of each cache line, since Java has no prefetch instruction. */
interface Prefetcher {
    Specialised<Prefetcher> LOOPS = Specialised.of(PrefetchLoop.class);

    int touch(MemorySegment memory, long at, int lines);
}
