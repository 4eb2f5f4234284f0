package dev.tilework.internal.backend;

/** How a plan cuts its output and deals it to blocks. Each device has a sealed set of these, which print themselves. */
public interface Tiling {
    /** The name of the kernel or loop that runs. */
    String routine();

    /** Whether one output row is shared among blocks. */
    default boolean splitsColumns() {
        return true;
    }
}
