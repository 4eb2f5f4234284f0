package dev.tilework.internal.runtime;

import dev.tilework.internal.backend.Buffer;
import dev.tilework.internal.backend.Fence;
import dev.tilework.internal.backend.HostBuffer;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.lang.ref.Cleaner;
import java.lang.ref.Reference;
import java.util.concurrent.atomic.AtomicIntegerFieldUpdater;
import java.util.function.Predicate;

/**
 * Memory that handles share. Each open handle and each running op holds one reference. A storage is never revived, so a
 * stale handle cannot reach the buffer's next owner.
 */
public final class Storage {
    public static final Cleaner CLEANER = Cleaner.create();

    // A field and not an AtomicInteger: an op of a thousand inputs would miss the cache once more for each.
    private static final AtomicIntegerFieldUpdater<Storage> REFERENCES =
            AtomicIntegerFieldUpdater.newUpdater(Storage.class, "references");

    private volatile int references = 1;
    private final Buffer buffer;
    private final long address;

    /** Null unless the memory is pinned. */
    private final Fence fence;

    private final Claim claim;
    private final Cleaner.Cleanable cleanable;
    private Arena lease;
    private MemorySegment lent;

    /** What the collector runs. It must not lead back to the storage. */
    private static final class Claim implements Runnable {
        private final Allocator allocator;
        private final Buffer buffer;
        private final long bytes;
        private Storage whole;
        private volatile boolean exposed;
        private volatile boolean released;

        Claim(Allocator allocator, Buffer buffer, long bytes) {
            this.allocator = allocator;
            this.buffer = buffer;
            this.bytes = bytes;
        }

        @Override
        public void run() {
            if (whole != null) {
                whole.release();
            } else if (allocator == null) {
                HostBuffer.closeThen(((HostBuffer) buffer).arena(), () -> {});
            } else {
                allocator.free(buffer, bytes, !exposed, !released);
            }
        }
    }

    private Storage(Buffer buffer, Claim claim) {
        this.buffer = buffer;
        address = buffer.address();
        fence = buffer instanceof HostBuffer host ? host.fence() : null;

        this.claim = claim;
        this.cleanable = claim == null ? null : CLEANER.register(this, claim);
    }

    /** It prefers a cached block that passes the test, if there is a test. */
    static Storage allocate(Allocator allocator, long bytes, Predicate<Buffer> idle) {
        Buffer buffer = allocator.allocate(bytes, idle);
        return new Storage(buffer, new Claim(allocator, buffer, bytes));
    }

    static Storage borrow(Buffer buffer) {
        return new Storage(buffer, null);
    }

    /** Takes over a mapping, whose arena closes with the last reference. */
    public static Storage adopt(HostBuffer mapping) {
        return new Storage(mapping, new Claim(null, mapping, 0));
    }

    /** Takes over one reference to this mapping. */
    Storage part(long offset, long bytes) {
        HostBuffer whole = (HostBuffer) buffer;
        HostBuffer part = new HostBuffer(whole.segment().asSlice(offset, bytes), whole.arena());
        Claim own = new Claim(null, part, 0);
        own.whole = this;
        return new Storage(part, own);
    }

    public Buffer buffer() {
        return buffer;
    }

    long address() {
        return address;
    }

    public boolean isPinned() {
        return fence != null;
    }

    /** Whatever reads or writes host memory calls this first. */
    void awaitTransfers() {
        if (fence != null) {
            fence.await();
        }
    }

    /** Borrowed memory may be any other storage's too. */
    boolean isBorrowed() {
        return claim == null;
    }

    /** Borrowed memory is never freed, so its references need no count. */
    boolean retain() {
        if (claim == null) {
            return true;
        }
        for (int count = references; count > 0; count = references) {
            if (REFERENCES.compareAndSet(this, count, count + 1)) {
                return true;
            }
        }
        return false;
    }

    void release() {
        if (claim != null && REFERENCES.decrementAndGet(this) == 0) {
            claim.released = true;
            if (lease == null) {
                cleanable.clean();
            } else {
                HostBuffer.closeThen(lease, this::finish);
            }
        }
    }

    /** While this waits to run, it keeps the collector from freeing memory that native code still holds. */
    private void finish() {
        cleanable.clean();
    }

    /** The host memory as a segment that dies before the memory is reused. The caller holds a reference. */
    @SuppressWarnings({"restricted", "ReachabilityFenceUsage"})
    synchronized MemorySegment lend() {
        if (lent == null) {
            lent = ((HostBuffer) buffer).segment();
            if (claim != null && claim.allocator != null && HostBuffer.NATIVE_ACCESS) {
                // Closing a shared arena is slow, so only storage that is asked for pays for one.
                // The action ties this storage to the segment, so that the collector frees neither alone.
                lease = Arena.ofShared();
                lent = lent.reinterpret(lease, _ -> Reference.reachabilityFence(this));
            } else if (claim != null) {
                claim.exposed = true;
            }
        }
        return lent;
    }
}
