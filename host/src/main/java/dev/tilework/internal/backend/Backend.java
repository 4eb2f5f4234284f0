package dev.tilework.internal.backend;

import dev.tilework.internal.plan.DeviceProfile;
import dev.tilework.internal.plan.Plan;
import java.lang.foreign.MemorySegment;
import java.util.List;
import java.util.Optional;

/** One device. Work takes effect in the order of the calls, and any thread may make them. */
public interface Backend {
    /** As {@code TILEWORK_DEVICE} spells it. */
    String name();

    /** One line for people. */
    String description();

    DeviceProfile profile();

    /** For the thread count, the benchmark's sweep, and tests that reach every template at small sizes. */
    void setProfile(DeviceProfile profile);

    /** The memory that the device's defaults are fractions of. */
    long capacity();

    /** New memory, aligned to 64 bytes, or empty if the device has no room. */
    Optional<Buffer> allocate(long bytes);

    void free(Buffer buffer);

    void run(Plan plan, Operands operands);

    /** The host memory may be reused as soon as this returns. */
    void upload(MemorySegment source, Buffer target, long offset);

    /** Waits for earlier work. */
    void download(Buffer source, long offset, MemorySegment target);

    void synchronize();

    /** Prepares to run the same plans many times. */
    default Sequence sequence(List<Plan> plans) {
        return operands -> {
            for (int i = 0; i < plans.size(); i++) {
                run(plans.get(i), operands.get(i));
            }
        };
    }

    /** Plans that run as one, on one thread at a time. */
    @FunctionalInterface
    interface Sequence extends AutoCloseable {
        void run(List<Operands> operands);

        @Override
        default void close() {}
    }
}
