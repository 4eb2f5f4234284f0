package dev.tilework.internal.backend;

import java.util.Optional;

/** Where an allocator gets its blocks. */
public interface Memory {
    /** As errors name it. */
    String name();

    /** The memory that the defaults are fractions of. */
    long capacity();

    /** New memory, aligned to 64 bytes, or empty if there is no room. */
    Optional<Buffer> allocate(long bytes);

    /** Waits for any work that still uses the memory. */
    void free(Buffer buffer);
}
