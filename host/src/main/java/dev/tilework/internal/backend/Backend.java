package dev.tilework.internal.backend;

import dev.tilework.internal.move.Move;
import java.lang.foreign.MemorySegment;
import java.util.List;
import java.util.Optional;

/** One device. Work takes effect in the order of the calls, and any thread may make them. */
public interface Backend {
    /** As {@code TILEWORK_DEVICE} spells it. */
    String name();

    /** One line for people. */
    String description();

    boolean isCuda();

    /** The tuning numbers in force. What was prepared under another object is out of date. */
    Object policy();

    /** The memory that the device's defaults are fractions of. */
    long capacity();

    /** New memory, aligned to 64 bytes, or empty if the device has no room. */
    Optional<Buffer> allocate(long bytes);

    void free(Buffer buffer);

    Executable prepare(Move move);

    /** Operand 0 times operand 1, into operand 2. No dim is 0. */
    void multiply(Product product, Operands operands);

    /** The host memory may be reused as soon as this returns. */
    void upload(MemorySegment source, Buffer target, long offset);

    /** Waits for earlier work. */
    void download(Buffer source, long offset, MemorySegment target);

    void synchronize();

    /** Prepares to run the same steps many times. */
    default Sequence sequence(List<Executable> steps) {
        return operands -> {
            for (int i = 0; i < steps.size(); i++) {
                steps.get(i).run(operands.get(i));
            }
        };
    }

    /** Steps that run as one, on one thread at a time. */
    @FunctionalInterface
    interface Sequence extends AutoCloseable {
        void run(List<Operands> operands);

        @Override
        default void close() {}
    }
}
