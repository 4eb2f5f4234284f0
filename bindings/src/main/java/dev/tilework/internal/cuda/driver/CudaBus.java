package dev.tilework.internal.cuda.driver;

import dev.tilework.internal.backend.Buffer;
import dev.tilework.internal.backend.Bus;
import dev.tilework.internal.backend.HostBuffer;
import dev.tilework.internal.backend.Memory;
import dev.tilework.internal.backend.Parcel;
import java.lang.foreign.MemorySegment;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.function.Predicate;
import jcuda.Pointer;
import jcuda.driver.CUdeviceptr;
import jcuda.driver.JCudaDriver;

/** Copies between the host and a GPU: directly for pinned memory, and otherwise through a ring for each direction. */
public final class CudaBus implements Bus {
    /** Large enough for the DMA's full speed, and small enough to stay in the host's cache. */
    private static final int PART_BYTES = 4 << 20;

    private final Context context;
    private final Streams streams;
    private final PinnedMemory pinned;
    private final StagingRing uploads;
    private final StagingRing downloads;

    public CudaBus(Context context, Streams streams) {
        this.context = context;
        this.streams = streams;
        pinned = new PinnedMemory(context, streams);
        uploads = new StagingRing(context, PART_BYTES, event -> streams.recordTransfers(true, event));
        downloads = new StagingRing(context, PART_BYTES, event -> streams.recordTransfers(false, event));
    }

    @Override
    public Memory pinnedMemory() {
        return pinned;
    }

    @Override
    public void upload(List<Parcel> parcels, Buffer target, Packer packer) {
        long end = parcels.getLast().end();
        for (long start = parcels.getFirst().offset(); start < end; start += PART_BYTES) {
            synchronized (uploads) {
                MemorySegment staged = uploads.take(Math.min(PART_BYTES, end - start));
                packer.pack(parcels, start, staged);
                copy(true, staged.address(), null, target, start, staged.byteSize());
            }
        }
    }

    /** While the host empties one part of the ring, the device fills the others. */
    @Override
    public void download(Buffer source, long offset, MemorySegment target, Packer packer) {
        record Arriving(MemorySegment staged, int part) {}
        long computed = streams.lastComputed(source);
        Deque<Arriving> arriving = new ArrayDeque<>();
        synchronized (downloads) {
            for (long done = 0, requested = 0; done < target.byteSize(); done += PART_BYTES) {
                for (; requested < target.byteSize() && arriving.size() < StagingRing.PARTS; requested += PART_BYTES) {
                    MemorySegment staged =
                            downloads.take(PART_BYTES).asSlice(0, Math.min(PART_BYTES, target.byteSize() - requested));
                    copy(false, staged.address(), null, source, offset + requested, staged.byteSize());
                    arriving.add(new Arriving(staged, downloads.leavePart()));
                }
                Arriving first = arriving.remove();
                downloads.await(first.part);
                streams.arrived(computed);
                packer.pack(List.of(new Parcel(first.staged, 0)), 0, target.asSlice(done, first.staged.byteSize()));
            }
        }
    }

    @Override
    public boolean queue(
            HostBuffer host, long hostOffset, Buffer device, long deviceOffset, long bytes, boolean uploading) {
        if (!(host.fence() instanceof PinnedMemory.Pending pending)
                || !pending.streams().equals(streams)) {
            return false;
        }
        if (bytes > 0) {
            copy(uploading, host.address() + hostOffset, pending.uses(), device, deviceOffset, bytes);
        }
        return true;
    }

    private void copy(boolean uploading, long address, Uses host, Buffer buffer, long offset, long bytes) {
        Pointer near = Pointers.host(address);
        CUdeviceptr far = Pointers.device(buffer.address() + offset);
        streams.transfer(uploading, buffer, host, stream -> {
            if (uploading) {
                context.call("cuMemcpyHtoDAsync", () -> JCudaDriver.cuMemcpyHtoDAsync(far, near, bytes, stream));
            } else {
                context.call("cuMemcpyDtoHAsync", () -> JCudaDriver.cuMemcpyDtoHAsync(near, far, bytes, stream));
            }
        });
    }

    @Override
    public Predicate<Buffer> idleForUpload() {
        return streams.idleForUpload();
    }

    @Override
    public void recycle(Buffer buffer) {
        streams.recycle((DeviceBuffer) buffer);
    }

    @Override
    public void onShortage(Runnable releaseCache) {
        context.onShortage(releaseCache);
    }
}
