package dev.tilework.internal.cuda.driver;

import java.util.concurrent.atomic.AtomicLong;
import jcuda.driver.CUevent;
import jcuda.driver.CUresult;
import jcuda.driver.CUstream;
import jcuda.driver.JCudaDriver;

/**
 * A stream whose work is numbered. It records an event only when something must wait for it, so a program that only launches
 * kernels pays for none. {@link Streams} guards it, apart from {@link #await}.
 */
final class Timeline {
    /** The events are reused in a ring. A reused one marks later work, so waiting for it is still correct. */
    private static final int EVENTS = 8;

    final CUstream stream;
    private final Context context;
    private final CUevent[] events = new CUevent[EVENTS];
    private final long[] covered = new long[EVENTS];
    private final AtomicLong finished = new AtomicLong();
    private int newest;
    private long issued;

    /** An event, and the last work that it stands for. */
    record Mark(CUevent event, long work) {}

    Timeline(Context context) {
        this.context = context;
        stream = context.createStream();
    }

    /** The number for work that is queued now. */
    long next() {
        return ++issued;
    }

    long issued() {
        return issued;
    }

    boolean isKnownFinished(long work) {
        return work <= finished.get();
    }

    /** The earliest event after some work. */
    Mark markAfter(long work) {
        if (covered[newest] < work) {
            int slot = (newest + 1) % EVENTS;
            if (events[slot] == null) {
                events[slot] = context.createEvent();
            }
            context.record(events[slot], stream);
            covered[slot] = issued;
            newest = slot;
        }
        int slot = (newest + 1) % EVENTS;
        while (covered[slot] < work) {
            slot = (slot + 1) % EVENTS;
        }
        return new Mark(events[slot], covered[slot]);
    }

    /** The last work that the second newest event covers. */
    long beforeNewestMark() {
        return covered[(newest + EVENTS - 1) % EVENTS];
    }

    boolean hasFinished(long work) {
        if (!isKnownFinished(work)) {
            Mark mark = markAfter(work);
            if (context.succeeds(
                    "cuEventQuery", CUresult.CUDA_ERROR_NOT_READY, () -> JCudaDriver.cuEventQuery(mark.event))) {
                noteFinished(mark.work);
            }
        }
        return isKnownFinished(work);
    }

    void await(Mark mark) {
        context.call("cuEventSynchronize", () -> JCudaDriver.cuEventSynchronize(mark.event));
        noteFinished(mark.work);
    }

    void noteFinished(long work) {
        finished.accumulateAndGet(work, Math::max);
    }
}
