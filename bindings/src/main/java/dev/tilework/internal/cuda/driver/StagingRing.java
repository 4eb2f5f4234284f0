package dev.tilework.internal.cuda.driver;

import static java.lang.Math.ceilDiv;

import java.lang.foreign.MemorySegment;
import java.util.function.Consumer;
import jcuda.Pointer;
import jcuda.driver.CUevent;
import jcuda.driver.CUresult;
import jcuda.driver.JCudaDriver;

/**
 * A ring buffer of pinned memory, in four parts. The host waits only when it comes back to a part that the device is
 * still using. The caller must hold a lock. The memory is allocated on first use.
 */
public final class StagingRing {
    static final int PARTS = 4;

    /** The DMA starts fastest on a cache line. */
    private static final int ALIGNMENT = 64;

    private final Context context;
    private final int partBytes;
    private final Consumer<CUevent> recorder;
    private final CUevent[] events = new CUevent[PARTS];
    private final boolean[] busy = new boolean[PARTS];
    private MemorySegment pinned;
    private int part;
    private long used;

    /** {@code recorder} records an event after all copies that use this ring. */
    public StagingRing(Context context, int partBytes, Consumer<CUevent> recorder) {
        this.context = context;
        this.partBytes = partBytes;
        this.recorder = recorder;
    }

    public int partBytes() {
        return partBytes;
    }

    /** Up to a part's size of memory. Its copy must be queued before the next call. */
    public MemorySegment take(long bytes) {
        if (pinned == null) {
            Pointer memory = new Pointer();
            context.call("cuMemHostAlloc", () -> JCudaDriver.cuMemHostAlloc(memory, (long) PARTS * partBytes, 0));
            pinned = MemorySegment.ofBuffer(memory.getByteBuffer(0, (long) PARTS * partBytes));
        }
        if (used + bytes > partBytes) {
            leavePart();
        }
        await(part);
        MemorySegment taken = pinned.asSlice((long) part * partBytes + used, bytes);
        used += ceilDiv(bytes, ALIGNMENT) * ALIGNMENT;
        return taken;
    }

    /** Records an event after the present part's copies, and returns that part. */
    int leavePart() {
        int left = part;
        if (events[left] == null) {
            events[left] = context.createEvent();
        }
        recorder.accept(events[left]);
        busy[left] = true;
        part = (left + 1) % PARTS;
        used = 0;
        return left;
    }

    void await(int index) {
        CUevent event = events[index];
        if (busy[index]
                && !context.succeeds(
                        "cuEventQuery", CUresult.CUDA_ERROR_NOT_READY, () -> JCudaDriver.cuEventQuery(event))) {
            context.call("cuEventSynchronize", () -> JCudaDriver.cuEventSynchronize(event));
        }
        busy[index] = false;
    }
}
