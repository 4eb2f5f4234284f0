package dev.tilework.internal.backend;

import java.lang.foreign.MemorySegment;
import java.util.List;
import java.util.function.Predicate;

/**
 * Transfers between the host and a GPU. Transfers and kernels take effect in the order of the calls, and overlap only where
 * that changes no result.
 */
public interface Bus {
    /** The host's side of a transfer: the copy between ordinary memory and the bus's own. */
    interface Packer {
        /** Copies into {@code window} the parcels' bytes that belong at offsets from {@code start} on. The parcels are sorted by offset. */
        void pack(List<Parcel> parcels, long start, MemorySegment window);
    }

    /** Host memory that the GPU reads and writes directly. Its buffers have a {@link Fence}. */
    Memory pinnedMemory();

    /**
     * Sends parcels, which are sorted by offset, and may overwrite the gaps between them. Their host memory may be reused as
     * soon as this returns.
     */
    void upload(List<Parcel> parcels, Buffer target, Packer packer);

    /** Returns when the bytes have arrived. */
    void download(Buffer source, long offset, MemorySegment target, Packer packer);

    /** Queues a transfer to or from part of a buffer, and returns false if that is not this GPU's pinned memory. */
    boolean queue(HostBuffer pinned, long hostOffset, Buffer device, long deviceOffset, long bytes, boolean uploads);

    /** Tells which cached blocks an upload could fill now, with no wait for the latest kernels. */
    Predicate<Buffer> idleForUpload();

    /** Notes that a block's tensors are closed. */
    void recycle(Buffer buffer);

    /** Sets what the backend runs to free memory when the device has no room for one of the backend's own tables. */
    void onShortage(Runnable releaseCache);
}
