package dev.tilework.internal.backend;

/** What a GPU finds when it checks the indices of one launch. */
public interface Verdict {
    enum State {
        PENDING,
        PASSED,
        FAILED,
        /** Failed, and a caller has been told. */
        REPORTED
    }

    /** The state now, without waiting for the launch. */
    State state();

    /** Waits for the launch. The result is null if all was well, and else the error, which the caller must throw. */
    String report();
}
