package dev.tilework.internal.runtime;

import dev.tilework.internal.backend.Settings;
import dev.tilework.internal.jvm.Warnings;
import java.util.concurrent.atomic.AtomicLong;

/** Logs memory that the collector had to free: the first tensor and the first lease, and again each time that their number has doubled. */
final class Leaks {
    private static final String TRACE_PROPERTY = "tilework.traceLeaks";
    private static final boolean TRACES =
            Settings.choice(TRACE_PROPERTY, "false", "true").equals("true");

    private final String memory;
    private final AtomicLong tensors = new AtomicLong();
    private final AtomicLong leases = new AtomicLong();

    Leaks(String memory) {
        this.memory = memory;
    }

    /** The stack trace of where a tensor or a lease is being made, or null unless leaks are traced. */
    static Throwable origin() {
        return TRACES ? new Throwable("it was made here") : null;
    }

    void reportTensor(long bytes, Throwable origin) {
        report(tensors, "a tensor", "use a TensorScope", bytes, origin);
    }

    void reportLease(long bytes, Throwable origin) {
        report(leases, "a lease", "call scope.buffer(tensor)", bytes, origin);
    }

    private void report(AtomicLong count, String what, String cure, long bytes, Throwable origin) {
        long leaks = count.incrementAndGet();
        if (Long.bitCount(leaks) == 1) {
            Warnings.log(
                    "Tilework found a leak on " + memory + ": " + what + " of " + bytes
                            + " bytes was never closed ("
                            + leaks + " so far). Close it, or " + cure + "."
                            + (TRACES ? "" : " -D" + TRACE_PROPERTY + "=true shows where it was made."),
                    origin);
        }
    }
}
