package dev.tilework.internal.backend;

import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;

/**
 * Host memory, on or off the heap.
 *
 * @param arena what frees the memory, or null if it is borrowed
 * @param fence null unless the memory is pinned
 */
public record HostBuffer(MemorySegment segment, Arena arena, long address, boolean isNative, Fence fence)
        implements Buffer {
    /** Restricted methods print a warning without this, so they are not called then. */
    public static final boolean NATIVE_ACCESS = HostBuffer.class.getModule().isNativeAccessEnabled();

    /** Every op asks for these, and a program that has segments of several kinds makes each call on one a slow one. */
    public HostBuffer(MemorySegment segment, Arena arena) {
        this(segment, arena, segment.address(), segment.isNative(), null);
    }

    /** Closes a shared arena and then runs the action. While a native call or channel holds the arena, that waits. */
    public static void closeThen(Arena arena, Runnable action) {
        try {
            arena.close();
        } catch (IllegalStateException inUse) {
            CompletableFuture.delayedExecutor(50, TimeUnit.MILLISECONDS).execute(() -> closeThen(arena, action));
            return;
        }
        action.run();
    }

    @Override
    public long bytes() {
        return segment.byteSize();
    }

    @Override
    public boolean overlaps(Buffer other) {
        return other instanceof HostBuffer host
                && isNative == host.isNative
                && segment.asOverlappingSlice(host.segment).isPresent();
    }

    @Override
    public boolean isReadOnly() {
        return segment.isReadOnly();
    }

    @Override
    public void checkAccess() {
        if (arena != null || !isNative) {
            return;
        }
        if (!segment.scope().isAlive()) {
            throw new IllegalStateException("the memory that this tensor wraps has been freed");
        }
        if (!segment.isAccessibleBy(Thread.currentThread())) {
            throw new IllegalStateException("the memory that this tensor wraps is confined to another thread");
        }
    }
}
