package dev.tilework.internal.backend;

import dev.tilework.internal.move.Work;
import java.util.List;
import java.util.function.Consumer;

/** One device. Work takes effect in the order of the calls, and any thread may make them. */
public interface Backend extends Memory {
    /** A one-line description of the device, for display. */
    String description();

    boolean isCuda();

    /** The current tuning numbers. Plans that were prepared under another policy object are out of date. */
    Object policy();

    Executable prepare(Work work);

    /** Null for the CPU. */
    Bus bus();

    void synchronize();

    /** Prepares to run the same steps many times. */
    default Sequence sequence(List<Executable> steps) {
        return (operands, checks) -> {
            for (int i = 0; i < steps.size(); i++) {
                checks.accept(steps.get(i).start(operands.get(i)));
            }
        };
    }

    /** Steps that run as one, on one thread at a time. */
    @FunctionalInterface
    interface Sequence extends AutoCloseable {
        /** The consumer gets what {@link Executable#start} gives. */
        void run(List<Operands> operands, Consumer<Verdict> checks);

        /** Binds operands that will be run many times. They must not change while the result is in use. */
        default Runnable bind(List<Operands> operands, Consumer<Verdict> checks) {
            return () -> run(operands, checks);
        }

        @Override
        default void close() {}
    }
}
