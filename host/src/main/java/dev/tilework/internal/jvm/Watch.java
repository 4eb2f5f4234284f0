package dev.tilework.internal.jvm;

import java.lang.ref.PhantomReference;
import java.lang.ref.ReferenceQueue;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicLong;

/**
 * Acts when the collector finds an object unreachable. A {@link java.lang.ref.Cleaner} would do, but its thread holds every pending
 * action, so one open tensor in a static field would keep a dropped class loader for ever. Only our own statics hold a watch.
 */
public abstract class Watch extends PhantomReference<Object> implements Runnable {
    private static final ReferenceQueue<Object> QUEUE = new ReferenceQueue<>();
    private static final Object LIST = new Object();
    private static final Object ACTING = new Object();
    private static final AtomicLong ACTED = new AtomicLong();
    private static Watch newest;

    static {
        Thread.ofPlatform()
                .daemon()
                .name("tilework-cleaner")
                .inheritInheritableThreadLocals(false)
                .start(Unloading.POSSIBLE ? Unloading.serve(QUEUE) : new Serving());
    }

    private Watch older;
    private Watch newer;
    private boolean pending = true;

    /** The watch must not lead back to the object, and the object must stay reachable until the watch is made. */
    @SuppressWarnings("this-escape")
    protected Watch(Object watched) {
        super(watched, QUEUE);
        synchronized (LIST) {
            older = newest;
            if (older != null) {
                older.newer = this;
            }
            newest = this;
        }
    }

    public static Watch of(Object watched, Runnable action) {
        return new Action(watched, action);
    }

    /** Keeps one object from the collector for as long as another is reachable. */
    @SuppressWarnings("ReachabilityFenceUsage")
    public static Watch tie(Object holder, Object held) {
        return of(holder, () -> reachabilityFence(held));
    }

    protected abstract void collected();

    /** Forces a collection, and acts on all that it finds before it returns. It says whether it found anything. */
    public static boolean collect() {
        List<Watch> found = new ArrayList<>();
        long before = ACTED.get();
        System.gc();
        synchronized (LIST) {
            for (Watch watch = newest; watch != null; watch = watch.older) {
                if (watch.refersTo(null)) {
                    found.add(watch);
                }
            }
        }
        // The lock waits for any action that the cleaner's thread is running.
        synchronized (ACTING) {
            found.forEach(Watch::run);
        }
        return ACTED.get() != before;
    }

    /** Ends the watch, and says whether this call did. */
    public final boolean cancel() {
        synchronized (LIST) {
            if (!pending) {
                return false;
            }
            pending = false;
            if (older != null) {
                older.newer = newer;
            }
            if (newer != null) {
                newer.older = older;
            } else {
                newest = older;
            }
            older = null;
            newer = null;
        }
        clear();
        return true;
    }

    /** Runs the action, unless the watch was cancelled or has run already. */
    @Override
    public final void run() {
        synchronized (ACTING) {
            try {
                if (cancel()) {
                    ACTED.incrementAndGet();
                    collected();
                }
            } catch (RuntimeException | Error e) {
                Warnings.log("Tilework could not free something that was not closed", e);
            }
        }
    }

    /** A watch that runs a {@code Runnable}. It drops that afterwards, since the queue may hold the watch for a while. */
    private static final class Action extends Watch {
        private Runnable action;

        Action(Object watched, Runnable action) {
            super(watched);
            this.action = action;
        }

        @Override
        protected void collected() {
            Runnable last = action;
            action = null;
            last.run();
        }
    }

    private static final class Serving implements Runnable {
        @Override
        public void run() {
            while (true) {
                try {
                    ((Watch) QUEUE.remove()).run();
                } catch (InterruptedException ignored) {
                    // Keep going: only this thread frees what a program forgets to close.
                }
            }
        }
    }
}
