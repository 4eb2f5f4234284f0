package dev.tilework.internal.backend;

import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;

/**
 * Host memory, on or off the heap.
 *
 * @param arena what frees the memory, or null if it is borrowed
 * @param sharesArena whether the arena has other buffers too
 * @param fence null unless the memory is pinned
 */
public record HostBuffer(
        MemorySegment segment, Arena arena, boolean sharesArena, long address, boolean isNative, Fence fence)
        implements Buffer {
    /**
     * Keeps the address and {@code isNative} in fields. Every op reads them, and calls on a segment are slow once a program has
     * used several kinds of segment.
     */
    public HostBuffer(MemorySegment segment, Arena arena) {
        this(segment, arena, false, segment.address(), segment.isNative(), null);
    }

    public static HostBuffer sharing(MemorySegment segment, Arena arena) {
        return new HostBuffer(segment, arena, true, segment.address(), true, null);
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
