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
 * <p>Work is queued under this object's lock, and no thread waits for the device while it has the lock, but for staging memory.
 */
public final class Streams {
    private static final int COMPUTE = 0;
    private static final int UPLOAD = 1;
    private static final int DOWNLOAD = 2;

    private final Context context;
    private final Timeline[] lines = new Timeline[3];

    /** {@code seen[a][b]} is the last work of {@code b} that {@code a} has waited for. */
    private final long[][] seen = new long[3][3];

    /** Of all memory whose address other code has, since any of it may be the same. */
    private final Uses exposed = new Uses();

    /** Other code queues work on the kernels' stream, so the transfers go there too. */
    private boolean shared;

    private CUevent foreign;

    public Streams(Context context) {
        this.context = context;
        try {
            Arrays.setAll(lines, _ -> new Timeline(context));
        } catch (DeviceException e) {
            destroy();
            throw e;
        }
    }

    /** For a device that then fails to start. */
    public void destroy() {
        for (Timeline line : lines) {
            if (line != null) {
                context.release("cuStreamDestroy", () -> JCudaDriver.cuStreamDestroy(line.stream));
            }
        }
    }

    /** The kernels' stream, for work that touches only the backend's own tables. */
    public CUstream kernels() {
        return lines[COMPUTE].stream;
    }

    /** The kernels' stream, which from now on is in order with everything. */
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

    /** The next tensor in this block is not exposed, but its work must follow the last one's. */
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
        all.computed = lines[COMPUTE].issued();
        all.uploaded = lines[UPLOAD].issued();
        all.downloaded = lines[DOWNLOAD].issued();
        return all;
    }

    private void follow(int line, Uses uses) {
        follow(line, COMPUTE, uses.computed);
        follow(line, UPLOAD, uses.uploaded);
        follow(line, DOWNLOAD, uses.downloaded);
    }

    private void follow(int line, int other, long work) {
        if (other != line && work > seen[line][other] && !lines[other].isKnownFinished(work)) {
            Timeline.Mark mark = lines[other].markAfter(work);
            context.await(lines[line].stream, mark.event());
            seen[line][other] = mark.work();
        }
    }

    /** Orders kernels on these buffers. The caller has this object's lock until it has queued them. */
    public void beforeKernels(Buffer[] buffers) {
        for (Buffer buffer : buffers) {
            follow(COMPUTE, usesOf(buffer));
        }
        long work = lines[COMPUTE].next();
        for (Buffer buffer : buffers) {
            usesOf(buffer).computed = work;
        }
    }

    /** Queues a copy between a buffer and host memory. {@code host} is what else uses that memory, or null. */
    synchronized void transfer(boolean uploads, Buffer buffer, Uses host, Consumer<CUstream> copy) {
        int line = shared ? COMPUTE : uploads ? UPLOAD : DOWNLOAD;
        Uses device = usesOf(buffer);
        follow(line, device);
        if (host != null) {
            follow(line, host);
        }
        long work = lines[line].next();
        note(device, line, work);
        copy.accept(lines[line].stream);
        if (host != null) {
            note(host, line, work);
            // Whoever waits for this memory must not wait for later transfers too.
            Timeline.Mark _ = lines[line].markAfter(work);
        }
    }

    private static void note(Uses uses, int line, long work) {
        switch (line) {
            case COMPUTE -> uses.computed = work;
            case UPLOAD -> uses.uploaded = work;
            default -> uses.downloaded = work;
        }
    }

    /** Records an event after the transfers so far in one direction. */
    synchronized void recordTransfers(boolean uploads, CUevent event) {
        context.record(event, lines[shared ? COMPUTE : uploads ? UPLOAD : DOWNLOAD].stream);
    }

    /**
     * Tells the blocks that only earlier batches' kernels have used. A batch is the kernels between two uploads: the next upload
     * should overlap the latest batch, and can then wait for the one before it.
     */
    public synchronized Predicate<Buffer> idleForUpload() {
        if (shared) {
            return null;
        }
        Timeline kernels = lines[COMPUTE];
        if (!kernels.isKnownFinished(kernels.issued())) {
            Timeline.Mark _ = kernels.markAfter(kernels.issued());
        }
        long earlier = kernels.beforeNewestMark();
        // A cached block has no user, so this needs no lock.
        return buffer -> ((DeviceBuffer) buffer).uses.computed <= earlier
                || kernels.isKnownFinished(((DeviceBuffer) buffer).uses.computed);
    }

    /** It makes no call of the driver. */
    boolean isKnownComputed(Uses uses) {
        return lines[COMPUTE].isKnownFinished(uses.computed);
    }

    synchronized boolean hasFinished(Uses uses) {
        return lines[COMPUTE].hasFinished(uses.computed)
                && lines[UPLOAD].hasFinished(uses.uploaded)
                && lines[DOWNLOAD].hasFinished(uses.downloaded);
    }

    void await(Uses uses) {
        await(COMPUTE, uses.computed);
        await(UPLOAD, uses.uploaded);
        await(DOWNLOAD, uses.downloaded);
    }

    private void await(int line, long work) {
        if (!lines[line].isKnownFinished(work)) {
            Timeline.Mark mark;
            synchronized (this) {
                mark = lines[line].markAfter(work);
            }
            lines[line].await(mark);
        }
    }

    /** Notes that a download from this buffer has arrived, and with it the kernels that it waited for. */
    void arrived(long computed) {
        lines[COMPUTE].noteFinished(computed);
    }

    synchronized long lastComputed(Buffer buffer) {
        return usesOf(buffer).computed;
    }

    /** Waits for all three streams, and so for what other code has queued on the kernels' or on the default stream. */
    public void synchronize() {
        long[] issued = new long[lines.length];
        synchronized (this) {
            Arrays.setAll(issued, line -> lines[line].issued());
        }
        for (int line = 0; line < lines.length; line++) {
            CUstream stream = lines[line].stream;
            if (line == COMPUTE || !lines[line].isKnownFinished(issued[line])) {
                context.call("cuStreamSynchronize", () -> JCudaDriver.cuStreamSynchronize(stream));
                lines[line].noteFinished(issued[line]);
            }
        }
    }

    /** Makes all later work wait for what another stream has been given so far. */
    public synchronized void waitFor(CUstream other) {
        if (foreign == null) {
            foreign = context.createEvent();
        }
        context.record(foreign, other);
        for (Timeline line : lines) {
            context.await(line.stream, foreign);
        }
    }

    /** Makes another stream wait for all work so far. */
    public synchronized void signal(CUstream other) {
        // The kernels' stream may have other code's work, which has no number.
        long _ = lines[COMPUTE].next();
        for (Timeline line : lines) {
            if (!line.isKnownFinished(line.issued())) {
                context.await(other, line.markAfter(line.issued()).event());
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
