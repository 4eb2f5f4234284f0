package dev.tilework.internal.backend;

/** Work that is ready to run on any memory with the phases that it was planned for. It holds no tensor's memory. */
public interface Executable {
    Plan<?> plan();

    /** The heap that it holds beyond its work, in the units of {@link Work#weight}. */
    default long weight() {
        return 0;
    }

    void run(Operands operands);

    /** Runs it, and returns the device's pending check of the indices, or null if there is none. */
    default Verdict start(Operands operands) {
        run(operands);
        return null;
    }
}
