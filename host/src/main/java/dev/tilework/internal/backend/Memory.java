package dev.tilework.internal.backend;

import java.util.Optional;

/** Where an allocator gets its blocks. */
public interface Memory {
    /** As errors name it. */
    String name();

    /** The most that it can hold. Finding that out may be slow, and so may the next. */
    long capacity();

    long defaultCacheBytes();

    /** New memory, aligned to 64 bytes, or empty if there is no room. */
    Optional<Buffer> allocate(long bytes);

    /** Waits for any work that still uses the memory. */
    void free(Buffer buffer);

    /** Frees a block that the user may still reach, so that no other tensor may get it. */
    default void retire(Buffer buffer) {
        free(buffer);
    }

    /** Returns to the system what has been freed. */
    default void trim() {}
}
