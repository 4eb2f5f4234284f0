package dev.tilework.internal.cpu;

import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.util.Arrays;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.stream.Stream;

/** Scalar loops, and vector ones that replace them once they run as fast. */
abstract class Twin<T> {
    static final int SAMPLE_BYTES = 8192;

    /** A program that moves less than this never pays for compiling the vector loops. */
    private static final long WORTHWHILE_BYTES = 8 << 20;

    /** Where vectors are not compiled at all, the twins stay. */
    private static final long GIVE_UP_NANOS = TimeUnit.SECONDS.toNanos(30);

    private static final int CALLS_PER_TIMING = 20;

    /** By then the twins are compiled, and a fair measure. */
    private static final int MIN_ROUNDS = 100;

    /** Vector code that is not yet compiled is slower than its twin by far more than this. */
    private static final int SLACK = 2;

    private final T scalar;
    private final AtomicBoolean started = new AtomicBoolean(!Vectors.ENABLED || Vectors.FORCED_BITS != 0);
    private volatile T current;
    private boolean tried;

    /** Only an estimate, so threads may lose each other's updates. */
    private long bytesSeen;

    Twin(T scalar) {
        this.scalar = scalar;
        current = Vectors.FORCED_BITS != 0 ? vectorised() : scalar;
    }

    abstract T vectorised();

    abstract int samples();

    /** Runs one of the small jobs that between them take every branch of the loops. */
    abstract void sample(T loops, int sample, MemorySegment source, MemorySegment target);

    /** The loops to use now, for about this much work. */
    final T loops(long bytes) {
        if (bytesSeen < WORTHWHILE_BYTES) {
            bytesSeen += bytes;
        }
        return current;
    }

    final void warmIfWanted() {
        if (bytesSeen >= WORTHWHILE_BYTES && !started.get() && started.compareAndSet(false, true)) {
            Thread.ofPlatform().daemon().name("tilework-warm-up").start(this::warmNow);
        }
    }

    final synchronized boolean warmNow() {
        if (current == scalar && !tried) {
            tried = true;
            T vector = vectorised();
            current = catchesUp(vector) ? vector : scalar;
        }
        return current != scalar;
    }

    private boolean catchesUp(T vector) {
        long deadline = System.nanoTime() + GIVE_UP_NANOS;
        // Each kind of arena takes its own branches, and one that the JIT has not seen would discard its code.
        try (Arena confined = Arena.ofConfined();
                Arena shared = Arena.ofShared()) {
            MemorySegment[] memory = Stream.of(confined, shared, Arena.ofAuto())
                    .map(arena -> arena.allocate(2 * SAMPLE_BYTES, 64))
                    .toArray(MemorySegment[]::new);
            long[] scalarNanos = new long[samples()];
            Arrays.fill(scalarNanos, Long.MAX_VALUE / SLACK);
            long[] vectorNanos = scalarNanos.clone();
            // The fastest time so far is the one that noise has touched least.
            for (int round = 0; System.nanoTime() < deadline; round++) {
                boolean caughtUp = round >= MIN_ROUNDS;
                for (int sample = 0; sample < samples(); sample++) {
                    scalarNanos[sample] = Math.min(scalarNanos[sample], time(scalar, sample, memory));
                    vectorNanos[sample] = Math.min(vectorNanos[sample], time(vector, sample, memory));
                    caughtUp &= vectorNanos[sample] < SLACK * scalarNanos[sample];
                }
                if (caughtUp) {
                    return true;
                }
            }
            return false;
        }
    }

    private long time(T loops, int sample, MemorySegment[] memory) {
        long start = System.nanoTime();
        for (int call = 0; call < CALLS_PER_TIMING; call++) {
            MemorySegment source = memory[call % memory.length].asSlice(0, SAMPLE_BYTES);
            sample(loops, sample, source, memory[call / 2 % memory.length].asSlice(SAMPLE_BYTES));
        }
        return System.nanoTime() - start;
    }
}
