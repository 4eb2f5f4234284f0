package dev.tilework.internal.cuda.driver;

import dev.tilework.DeviceException;
import dev.tilework.internal.backend.Buffer;
import java.util.Arrays;
import java.util.function.Consumer;
import java.util.function.Predicate;
import jcuda.driver.CUevent;
import jcuda.driver.CUstream;
import jcuda.driver.JCudaDriver;

/**
 * A GPU's streams for kernels, uploads and downloads. Work takes effect in the order of the calls, since each waits for what last
 * used its memory on another stream, and for nothing else. All three wait for the default stream, and it for them.
 *
 * <p>Work is queued under this object's lock, and a thread that holds the lock waits for the device only to get staging memory.
 */
public final class Streams {
    private static final int COMPUTE = 0;
    private static final int UPLOAD = 1;
    private static final int DOWNLOAD = 2;

    private final Context context;
    private final Timeline[] timelines = new Timeline[3];

    /** {@code seen[a][b]} is the last work of {@code b} that {@code a} has waited for. */
    private final long[][] seen = new long[3][3];

    /** One record for all memory whose address other code has, since any two such buffers may be the same memory. */
    private final Uses exposed = new Uses();

    /** True once other code has the kernels' stream. Transfers then use that stream too. */
    private boolean shared;

    private CUevent foreign;

    public Streams(Context context) {
        this.context = context;
        try {
            Arrays.setAll(timelines, _ -> new Timeline(context));
        } catch (DeviceException e) {
            destroy();
            throw e;
        }
    }

    /** Destroys the streams of a device that has failed to start. */
    public void destroy() {
        for (Timeline timeline : timelines) {
            if (timeline != null) {
                context.release("cuStreamDestroy", () -> JCudaDriver.cuStreamDestroy(timeline.stream));
            }
        }
    }

    /** The kernels' stream, for work that touches only the backend's own tables. */
    public CUstream kernels() {
        return timelines[COMPUTE].stream;
    }

    /** Gives the kernels' stream to other code. From now on all work, transfers included, is queued there. */
    public synchronized CUstream share() {
        follow(COMPUTE, everything());
        shared = true;
        return kernels();
    }

    /** Notes that other code has a buffer's address. */
    public synchronized void expose(DeviceBuffer buffer) {
        exposed.include(buffer.uses);
        buffer.exposed = true;
    }

    /** Prepares a block for reuse. Its next tensor is not exposed, but must still wait for the work on the last one. */
    public void recycle(DeviceBuffer buffer) {
        if (buffer.exposed) {
            synchronized (this) {
                buffer.uses.include(exposed);
                buffer.exposed = false;
            }
        }
    }

    private Uses usesOf(Buffer buffer) {
        DeviceBuffer own = (DeviceBuffer) buffer;
        return own.exposed ? exposed : own.uses;
    }

    private Uses everything() {
        Uses all = new Uses();
        all.computed = timelines[COMPUTE].issued();
        all.uploaded = timelines[UPLOAD].issued();
        all.downloaded = timelines[DOWNLOAD].issued();
        return all;
    }

    private void follow(int timeline, Uses uses) {
        follow(timeline, COMPUTE, uses.computed);
        follow(timeline, UPLOAD, uses.uploaded);
        follow(timeline, DOWNLOAD, uses.downloaded);
    }

    private void follow(int timeline, int other, long work) {
        if (other != timeline && work > seen[timeline][other] && !timelines[other].isKnownFinished(work)) {
            Timeline.Mark mark = timelines[other].markAfter(work);
            context.await(timelines[timeline].stream, mark.event());
            seen[timeline][other] = mark.work();
        }
    }

    /** Orders kernels on these buffers. The caller has this object's lock until it has queued them. */
    public void beforeKernels(Buffer[] buffers) {
        for (Buffer buffer : buffers) {
            follow(COMPUTE, usesOf(buffer));
        }
        long work = timelines[COMPUTE].next();
        for (Buffer buffer : buffers) {
            usesOf(buffer).computed = work;
        }
    }

    /** Queues a copy between a buffer and host memory. {@code host} is what else uses that memory, or null. */
    synchronized void transfer(boolean uploads, Buffer buffer, Uses host, Consumer<CUstream> copy) {
        int timeline = shared ? COMPUTE : uploads ? UPLOAD : DOWNLOAD;
        Uses device = usesOf(buffer);
        follow(timeline, device);
        if (host != null) {
            follow(timeline, host);
        }
        long work = timelines[timeline].next();
        note(device, timeline, work);
        copy.accept(timelines[timeline].stream);
        if (host != null) {
            note(host, timeline, work);
            // Whoever waits for this memory must not wait for later transfers too.
            Timeline.Mark _ = timelines[timeline].markAfter(work);
        }
    }

    private static void note(Uses uses, int timeline, long work) {
        switch (timeline) {
            case COMPUTE -> uses.computed = work;
            case UPLOAD -> uses.uploaded = work;
            default -> uses.downloaded = work;
        }
    }

    /** Records an event after the transfers so far in one direction. */
    synchronized void recordTransfers(boolean uploads, CUevent event) {
        context.record(event, timelines[shared ? COMPUTE : uploads ? UPLOAD : DOWNLOAD].stream);
    }

    /**
     * A test for blocks that an upload can take without waiting for the latest batch, which is the kernels since the
     * last upload. That lets the upload overlap those kernels. Null if transfers share the kernels' stream.
     */
    public synchronized Predicate<Buffer> idleForUpload() {
        if (shared) {
            return null;
        }
        Timeline kernels = timelines[COMPUTE];
        if (!kernels.isKnownFinished(kernels.issued())) {
            Timeline.Mark _ = kernels.markAfter(kernels.issued());
        }
        long earlier = kernels.beforeNewestMark();
        // A cached block has no user, so this needs no lock.
        return buffer -> ((DeviceBuffer) buffer).uses.computed <= earlier
                || kernels.isKnownFinished(((DeviceBuffer) buffer).uses.computed);
    }

    /** Whether the last kernel on this memory is known to have finished, without asking the driver. */
    boolean isKnownComputed(Uses uses) {
        return timelines[COMPUTE].isKnownFinished(uses.computed);
    }

    synchronized boolean hasFinished(Uses uses) {
        return timelines[COMPUTE].hasFinished(uses.computed)
                && timelines[UPLOAD].hasFinished(uses.uploaded)
                && timelines[DOWNLOAD].hasFinished(uses.downloaded);
    }

    void await(Uses uses) {
        await(COMPUTE, uses.computed);
        await(UPLOAD, uses.uploaded);
        await(DOWNLOAD, uses.downloaded);
    }

    private void await(int timeline, long work) {
        if (!timelines[timeline].isKnownFinished(work)) {
            Timeline.Mark mark;
            synchronized (this) {
                mark = timelines[timeline].markAfter(work);
            }
            timelines[timeline].await(mark);
        }
    }

    /** Notes that a download from this buffer has arrived, and with it the kernels that it waited for. */
    void arrived(long computed) {
        timelines[COMPUTE].noteFinished(computed);
    }

    synchronized long lastComputed(Buffer buffer) {
        return usesOf(buffer).computed;
    }

    /** Waits for all three streams, and so for what other code has queued on the kernels' or on the default stream. */
    public void synchronize() {
        long[] issued = new long[timelines.length];
        synchronized (this) {
            Arrays.setAll(issued, timeline -> timelines[timeline].issued());
        }
        for (int timeline = 0; timeline < timelines.length; timeline++) {
            CUstream stream = timelines[timeline].stream;
            if (timeline == COMPUTE || !timelines[timeline].isKnownFinished(issued[timeline])) {
                context.call("cuStreamSynchronize", () -> JCudaDriver.cuStreamSynchronize(stream));
                timelines[timeline].noteFinished(issued[timeline]);
            }
        }
    }

    /** Makes all later work wait for what another stream has been given so far. */
    public synchronized void waitFor(CUstream other) {
        if (foreign == null) {
            foreign = context.createEvent();
        }
        context.record(foreign, other);
        for (Timeline timeline : timelines) {
            context.await(timeline.stream, foreign);
        }
    }

    /** Makes another stream wait for all work so far. */
    public synchronized void signal(CUstream other) {
        // The kernels' stream may have other code's work, which has no number.
        long _ = timelines[COMPUTE].next();
        for (Timeline timeline : timelines) {
            if (!timeline.isKnownFinished(timeline.issued())) {
                context.await(other, timeline.markAfter(timeline.issued()).event());
            }
        }
    }

    /** Frees device memory. The driver need not wait for the work that uses it, so this does. */
    public void free(Buffer buffer) {
        context.release(() -> {
            synchronize();
            context.call("cuMemFree", () -> JCudaDriver.cuMemFree(Pointers.device(buffer.address())));
        });
    }
}
