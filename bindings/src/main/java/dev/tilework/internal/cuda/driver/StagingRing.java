package dev.tilework.internal.cuda.driver;

import java.lang.foreign.MemorySegment;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.function.IntSupplier;
import jcuda.Pointer;
import jcuda.driver.CUdeviceptr;
import jcuda.driver.CUevent;
import jcuda.driver.CUevent_flags;
import jcuda.driver.CUresult;
import jcuda.driver.CUstream;
import jcuda.driver.JCudaDriver;

/** Pinned buffers used in turn, so that the copy into one overlaps the DMA from another. They are made on first use. */
public final class StagingRing {
    private final Context context;
    private final CUstream stream;
    private final int slotBytes;
    private final CUevent[] events;
    private final boolean[] busy;
    private MemorySegment pinned;
    private int next;

    /** A copy was queued but its event was not, so only the stream can tell when its slot is free. */
    private boolean unfenced;

    public StagingRing(Context context, CUstream stream, int slots, int slotBytes) {
        this.context = context;
        this.stream = stream;
        this.slotBytes = slotBytes;
        events = new CUevent[slots];
        busy = new boolean[slots];
    }

    public synchronized void upload(MemorySegment source, long target) {
        for (long done = 0; done < source.byteSize(); done += slotBytes) {
            long bytes = Math.min(slotBytes, source.byteSize() - done);
            int slot = takeSlot();
            MemorySegment.copy(source, done, pinned, (long) slot * slotBytes, bytes);
            CUdeviceptr to = Pointers.device(target + done);
            Pointer from = pointer(slot);
            enqueue(slot, "cuMemcpyHtoDAsync", () -> JCudaDriver.cuMemcpyHtoDAsync(to, from, bytes, stream));
        }
    }

    public synchronized void download(long source, MemorySegment target) {
        Deque<Integer> inFlight = new ArrayDeque<>();
        long requested = 0;
        for (long done = 0; done < target.byteSize(); done += slotBytes) {
            for (; requested < target.byteSize() && inFlight.size() < events.length; requested += slotBytes) {
                long bytes = Math.min(slotBytes, target.byteSize() - requested);
                int slot = takeSlot();
                CUdeviceptr from = Pointers.device(source + requested);
                Pointer to = pointer(slot);
                enqueue(slot, "cuMemcpyDtoHAsync", () -> JCudaDriver.cuMemcpyDtoHAsync(to, from, bytes, stream));
                inFlight.add(slot);
            }
            int slot = inFlight.remove();
            await(slot);
            MemorySegment.copy(
                    pinned, (long) slot * slotBytes, target, done, Math.min(slotBytes, target.byteSize() - done));
        }
    }

    private Pointer pointer(int slot) {
        return Pointers.host(pinned.address() + (long) slot * slotBytes);
    }

    private int takeSlot() {
        if (pinned == null) {
            Pointer memory = new Pointer();
            long bytes = (long) events.length * slotBytes;
            context.call("cuMemHostAlloc", () -> JCudaDriver.cuMemHostAlloc(memory, bytes, 0));
            pinned = MemorySegment.ofBuffer(memory.getByteBuffer(0, bytes));
        }
        if (unfenced) {
            context.call("cuStreamSynchronize", () -> JCudaDriver.cuStreamSynchronize(stream));
            unfenced = false;
        }
        int slot = next;
        if (events[slot] == null) {
            CUevent event = new CUevent();
            context.call(
                    "cuEventCreate", () -> JCudaDriver.cuEventCreate(event, CUevent_flags.CU_EVENT_DISABLE_TIMING));
            events[slot] = event;
        }
        // The host waits only when it is a whole ring ahead of the device.
        if (busy[slot]
                && !context.succeeds(
                        "cuEventQuery", CUresult.CUDA_ERROR_NOT_READY, () -> JCudaDriver.cuEventQuery(events[slot]))) {
            await(slot);
        }
        next = (slot + 1) % events.length;
        return slot;
    }

    private void enqueue(int slot, String name, IntSupplier copy) {
        unfenced = true;
        context.call(name, copy);
        context.call("cuEventRecord", () -> JCudaDriver.cuEventRecord(events[slot], stream));
        busy[slot] = true;
        unfenced = false;
    }

    private void await(int slot) {
        context.call("cuEventSynchronize", () -> JCudaDriver.cuEventSynchronize(events[slot]));
        busy[slot] = false;
    }
}
