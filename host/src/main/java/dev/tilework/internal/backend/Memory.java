package dev.tilework.internal.backend;

import java.util.Optional;

/** Where an allocator gets its blocks. */
public interface Memory {
    /** The name that error messages use. */
    String name();

    /** The most bytes that it can hold. This call and {@link #defaultCacheBytes} may be slow. */
    long capacity();

    long defaultCacheBytes();

    /** New memory, aligned to 64 bytes, or empty if there is no room. */
    Optional<Buffer> allocate(long bytes);

    /** Waits for any work that still uses the memory. */
    void free(Buffer buffer);

    /** Frees a block that the user may still have a segment of. Its memory must not be reused for another tensor. */
    default void retire(Buffer buffer) {
        free(buffer);
    }

    /** Returns to the system what has been freed. */
    default void trim() {}
}
