package dev.tilework.internal.backend;

import java.lang.foreign.MemorySegment;
import java.util.List;
import java.util.function.Predicate;

/** The way between the host and a GPU. Transfers and kernels take effect in the order of the calls, and overlap where that cannot be seen. */
public interface Bus {
    /** The host's side of a transfer: the copy between ordinary memory and the bus's own. */
    interface Packer {
        /** Fills {@code window}, which stands for the offsets from {@code start} on, with what the rising parcels have of it. */
        void pack(List<Parcel> parcels, long start, MemorySegment window);
    }

    /** Host memory that the GPU reads and writes directly. Its buffers have a {@link Fence}. */
    Memory pinnedMemory();

    /** Sends parcels that lie in the target in rising order, and may overwrite the gaps between them. They may be reused as soon as this returns. */
    void upload(List<Parcel> parcels, Buffer target, Packer packer);

    /** Returns when the bytes have arrived. */
    void download(Buffer source, long offset, MemorySegment target, Packer packer);

    /** Queues a transfer to or from part of a buffer, and returns false if that is not this GPU's pinned memory. */
    boolean queue(HostBuffer pinned, long hostOffset, Buffer device, long deviceOffset, long bytes, boolean uploads);

    /** Tells which cached blocks an upload could fill now, with no wait for the latest kernels. */
    Predicate<Buffer> idleForUpload();

    /** Notes that a block's tensors are closed. */
    void recycle(Buffer buffer);

    /** What the backend runs when the device has no room for one of its own tables. */
    void onShortage(Runnable releaseCache);
}
