package dev.tilework.internal.backend;

/** A stretch of one device's memory. */
public interface Buffer {
    long address();

    long bytes();

    /** Whether the two have a byte in common. */
    boolean overlaps(Buffer other);

    default boolean isReadOnly() {
        return false;
    }

    /** Throws {@link IllegalStateException} if the calling thread may not use this memory now. */
    default void checkAccess() {}
}
