package dev.tilework.internal.runtime;

import dev.tilework.internal.backend.Buffer;
import dev.tilework.internal.jvm.Arenas;
import dev.tilework.internal.jvm.Watch;
import java.lang.foreign.Arena;

/**
 * Frees a storage's memory, when its last reference is released or it is garbage collected. A claim must not refer to its
 * storage, or that could never be collected.
 */
abstract sealed class Claim extends Watch {
    /** The arena that the storage has moved into, if it has. */
    volatile Arena refuge;

    /** True if the user may hold a segment that outlives the storage, so that the memory must not be reused. */
    volatile boolean exposed;

    /** Whether the memory has been given up, and may be another tensor's. */
    volatile boolean freed;

    Claim(Storage storage) {
        super(storage);
    }

    abstract void giveBack(boolean forgotten);

    final void free(boolean forgotten) {
        freed = true;
        giveBack(forgotten);
        if (refuge != null) {
            Arenas.close(refuge);
        }
    }

    @Override
    protected void collected() {
        free(true);
    }

    /** A block of an allocator. */
    static final class Block extends Claim {
        private final Allocator allocator;
        private final Buffer buffer;
        final long bytes;
        private final Throwable origin = Leaks.origin();

        Block(Storage storage, Allocator allocator, Buffer buffer, long bytes) {
            super(storage);
            this.allocator = allocator;
            this.buffer = buffer;
            this.bytes = bytes;
        }

        @Override
        void giveBack(boolean forgotten) {
            allocator.free(buffer, bytes, !exposed, forgotten);
        }

        @Override
        protected void collected() {
            allocator.leaks().reportTensor(bytes, origin);
            super.collected();
        }
    }

    /** A file's mapping, or a part of another storage. */
    static final class Other extends Claim {
        private final Runnable release;

        Other(Storage storage, Runnable release) {
            super(storage);
            this.release = release;
        }

        @Override
        void giveBack(boolean forgotten) {
            release.run();
        }
    }
}
