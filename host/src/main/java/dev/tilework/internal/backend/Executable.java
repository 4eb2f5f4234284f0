package dev.tilework.internal.backend;

/** Work that is ready to run on any memory with the phases that it was planned for. It holds no tensor's memory. */
public interface Executable {
    Plan<?> plan();

    void run(Operands operands);
}
