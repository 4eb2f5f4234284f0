package dev.tilework.internal.cpu;

import dev.tilework.internal.backend.Buffer;
import dev.tilework.internal.backend.HostBuffer;
import dev.tilework.internal.backend.Operands;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.locks.LockSupport;
import java.util.function.IntConsumer;

/** Shares an op's tasks between its caller and daemon threads. The caller never waits for a helper that has not begun. */
final class Workers {

    /**
     * The caller spins this long before it parks: the last task usually ends by then, and parking would cost as much
     * again.
     */
    private static final long SPIN_NANOS = 200_000;

    private final AtomicInteger helping = new AtomicInteger();
    private final ExecutorService pool = Executors.newCachedThreadPool(Thread.ofPlatform()
            .daemon()
            .name("tilework-worker-", 1)
            .inheritInheritableThreadLocals(false)
            .factory());

    /** Whether no operand is confined to the calling thread. */
    static boolean mayShare(Operands operands) {
        for (Buffer buffer : operands.buffers()) {
            HostBuffer host = (HostBuffer) buffer;
            if (host.arena() == null && !CpuBackend.isShared(host.segment())) {
                return false;
            }
        }
        return true;
    }

    void run(int tasks, int threads, IntConsumer body) {
        SharedTasks shared = new SharedTasks(tasks, body);
        // Callers share one budget of helpers, so that many at once do not multiply the threads.
        for (int i = 1; i < Math.min(tasks, threads) && helping.get() < threads - 1; i++) {
            helping.incrementAndGet();
            try {
                pool.execute(() -> shared.work(helping));
            } catch (OutOfMemoryError noThread) {
                // Helpers that did start are already writing, so the op goes on with fewer.
                helping.decrementAndGet();
                break;
            }
        }
        shared.work(null);
        shared.await();
    }

    private static final class SharedTasks {
        private final int tasks;
        private final IntConsumer body;
        private final AtomicInteger next = new AtomicInteger();
        private final AtomicInteger unfinished;
        private final Thread caller = Thread.currentThread();
        private volatile Throwable failure;

        SharedTasks(int tasks, IntConsumer body) {
            this.tasks = tasks;
            this.body = body;
            unfinished = new AtomicInteger(tasks);
        }

        /**
         * A helper gives its place in the budget back before it wakes the caller, so that the caller's next op can use
         * it.
         */
        void work(AtomicInteger budget) {
            int done = 0;
            for (int task = next.getAndIncrement(); task < tasks; task = next.getAndIncrement()) {
                try {
                    body.accept(task);
                } catch (RuntimeException | Error e) {
                    failure = e;
                }
                done++;
            }
            if (budget != null) {
                budget.decrementAndGet();
            }
            if (done > 0 && unfinished.addAndGet(-done) == 0 && budget != null) {
                LockSupport.unpark(caller);
            }
        }

        /** An interrupt cannot end the wait, since helpers are still writing; it stays set. */
        void await() {
            long spinUntil = System.nanoTime() + SPIN_NANOS;
            while (unfinished.get() > 0) {
                if (System.nanoTime() < spinUntil) {
                    Thread.onSpinWait();
                } else {
                    LockSupport.park(this);
                }
            }
            if (failure instanceof Error error) {
                throw error;
            }
            if (failure instanceof RuntimeException exception) {
                throw exception;
            }
        }
    }
}
