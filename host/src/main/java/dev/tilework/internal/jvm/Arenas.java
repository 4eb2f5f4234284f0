package dev.tilework.internal.jvm;

import java.lang.foreign.Arena;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;

/** Shared arenas. Closing one briefly stops every thread of the JVM, so the library closes as few as it can. */
public final class Arenas {
    /**
     * Whether the JVM grants native access. Without it restricted methods print a warning, so the library does not call
     * them.
     */
    public static final boolean NATIVE_ACCESS = Arenas.class.getModule().isNativeAccessEnabled();

    private Arenas() {}

    /**
     * An arena that is closed if our class loader is dropped. Do not give it a cleanup action from our classes, which
     * would keep the loader alive.
     */
    public static Arena open() {
        Arena arena = Arena.ofShared();
        if (Unloading.POSSIBLE) {
            Unloading.owe(arena, Unloading.method(Arena.class, "close").bindTo(arena));
        }
        return arena;
    }

    public static void close(Arena arena) {
        closeThen(arena, () -> {});
    }

    /** Closes an arena and then runs the action. While a native call or a channel holds the arena, both wait. */
    public static void closeThen(Arena arena, Runnable action) {
        try {
            arena.close();
        } catch (IllegalStateException inUse) {
            CompletableFuture.delayedExecutor(50, TimeUnit.MILLISECONDS).execute(() -> closeThen(arena, action));
            return;
        }
        Unloading.settle(arena);
        action.run();
    }
}
