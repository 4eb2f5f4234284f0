package dev.tilework.internal.runtime;

import dev.tilework.internal.backend.Settings;
import dev.tilework.internal.jvm.Watch;
import java.util.Optional;
import java.util.function.LongSupplier;
import java.util.function.Supplier;

/**
 * Calls the garbage collector for one allocator. Tensors are small on the heap, so an idle heap would never free those that
 * were forgotten. A collection stops the whole program, so the threshold then rises to twice the memory that is still in use.
 */
final class Collector {
    private static final long FIRST_THRESHOLD = 256 << 20;

    /** One collection can make more objects unreachable: collecting a buffer releases its tensor, for example. */
    private static final int MAX_ROUNDS = 3;

    private final boolean allowed =
            Settings.choice("tilework.explicitGc", "true", "false").equals("true");
    private final LongSupplier live;
    private volatile long threshold = allowed ? FIRST_THRESHOLD : Long.MAX_VALUE;

    private volatile boolean makingRoom;

    Collector(LongSupplier live) {
        this.live = live;
    }

    /** Called before each allocation. It collects if the request would take live memory over the threshold. */
    void bound(long request) {
        long held = live.getAsLong();
        if (makingRoom || (held > 0 && held + request > threshold)) {
            collectOnce(request);
        }
    }

    /** Threads that passed the threshold together share one collection. */
    private synchronized void collectOnce(long request) {
        if (live.getAsLong() + request > threshold) {
            collect();
            threshold = Math.max(threshold, 2 * (live.getAsLong() + request));
        }
    }

    /**
     * Tries an allocation and, if it fails, collects and tries again. Other threads' allocations wait, so that they cannot take
     * the freed memory first.
     */
    synchronized <T> Optional<T> collectFor(Supplier<Optional<T>> attempt) {
        makingRoom = true;
        try {
            return attempt.get().or(() -> {
                collect();
                return attempt.get();
            });
        } finally {
            makingRoom = false;
        }
    }

    private void collect() {
        int round = 0;
        while (allowed && round < MAX_ROUNDS && live.getAsLong() > 0 && Watch.collect()) {
            round++;
        }
    }
}
