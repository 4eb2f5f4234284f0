package dev.tilework.internal.jvm;

import java.util.List;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Consumer;
import java.util.function.Supplier;
import java.util.stream.Stream;

/** Lends objects to threads with no lock, and makes one more whenever all are in use. */
public final class Pool<T> {
    /** Objects beyond these serve only a burst of threads, and are emptied after each use. */
    private static final int MAX_KEPT = 4 * Runtime.getRuntime().availableProcessors();

    private static final long CLOSE_WAIT_NANOS = 50_000;

    private final Supplier<T> maker;
    private final Consumer<T> emptier;
    private volatile List<Seat> seats = List.of();
    private volatile boolean closed;

    /** An object that one thread has until it closes this. */
    public final class Seat implements AutoCloseable {
        public final T object = maker.get();
        private final AtomicBoolean busy = new AtomicBoolean(true);
        private final boolean kept = seats.size() < MAX_KEPT;

        @Override
        public void close() {
            try {
                if (!kept) {
                    emptier.accept(object);
                }
            } finally {
                busy.setRelease(false);
            }
        }
    }

    public Pool(Supplier<T> maker, Consumer<T> emptier) {
        this.maker = maker;
        this.emptier = emptier;
    }

    /** Null once the pool is closed. A thread looks first where it looked last time, and so mostly gets the same object. */
    public Seat take() {
        List<Seat> known = seats;
        int kept = Math.min(known.size(), MAX_KEPT);
        int home = kept < 2 ? 0 : (int) (Thread.currentThread().threadId() % kept);
        for (int i = 0; i < known.size() && !closed; i++) {
            Seat seat = known.get(i >= kept ? i : home + i < kept ? home + i : home + i - kept);
            if (!seat.busy.get() && seat.busy.compareAndSet(false, true)) {
                return seat;
            }
        }
        return added();
    }

    private synchronized Seat added() {
        Seat seat = closed ? null : new Seat();
        seats = Stream.concat(seats.stream(), Stream.ofNullable(seat)).toList();
        return seat;
    }

    /** Waits for each object that is in use, and empties all. */
    public synchronized void close() {
        closed = true;
        for (Seat seat : seats) {
            while (!seat.busy.compareAndSet(false, true)) {
                LockSupport.parkNanos(CLOSE_WAIT_NANOS);
            }
            emptier.accept(seat.object);
        }
        seats = List.of();
    }
}
