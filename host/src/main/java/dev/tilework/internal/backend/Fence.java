package dev.tilework.internal.backend;

/** The transfers that a GPU has queued to or from a block of pinned host memory. */
public interface Fence {
    boolean isPassed();

    void await();
}
