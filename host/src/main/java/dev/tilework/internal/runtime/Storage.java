package dev.tilework.internal.runtime;

import dev.tilework.internal.backend.Buffer;
import dev.tilework.internal.backend.Fence;
import dev.tilework.internal.backend.HostBuffer;
import dev.tilework.internal.jvm.Arenas;
import dev.tilework.internal.jvm.Watch;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.lang.ref.Reference;
import java.lang.ref.WeakReference;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicIntegerFieldUpdater;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Predicate;

/**
 * Memory that handles share. Each open handle and each running op holds one reference. A storage is never revived, so a
 * stale handle cannot reach the buffer's next owner.
 *
 * <p>A segment that the user gets must die with the storage, so it needs an arena that nothing else has. With native access any memory
 * can be given one. Without it, small memory that shares an arena moves to one of its own, at a moment when nothing writes it.
 */
public final class Storage {
    private static final long MAX_MOVED_BYTES = 1 << 20;
    private static final int MOVING = -1;
    private static final long MOVE_WAIT_NANOS = 20_000;

    // Fields and not AtomicIntegers: an op of a thousand inputs would miss the cache once more for each.
    private static final AtomicIntegerFieldUpdater<Storage> REFERENCES =
            AtomicIntegerFieldUpdater.newUpdater(Storage.class, "references");
    private static final AtomicIntegerFieldUpdater<Storage> WRITERS =
            AtomicIntegerFieldUpdater.newUpdater(Storage.class, "writers");

    private static final AtomicIntegerFieldUpdater<Storage> LEASES =
            AtomicIntegerFieldUpdater.newUpdater(Storage.class, "leases");

    private volatile int references = 1;
    private volatile Buffer buffer;

    /** The address modulo 16, which a move keeps. */
    private final byte phase;

    /** Null unless the memory is pinned. */
    private final Fence fence;

    /** Null if the memory is borrowed. It is set before the storage is shared. */
    private Claim claim;

    private final boolean mayMove;
    private volatile int writers;
    private volatile int leases;
    private volatile Lending lending;

    /** Threads that write parts of one storage at once take its lock to add theirs. */
    private volatile Doubts doubts = Doubts.NONE;

    /** For borrowed memory that a lease lent, the claim of the tensor that owns it. */
    private Claim lender;

    /** What only a storage that is shown to the user needs. */
    private static final class Lending {
        Arena arena;
        MemorySegment whole;
        WeakReference<MemorySegment> lastSlice = new WeakReference<>(null);

        /** Whether {@link #whole} shares a slab's arena, which outlasts this storage. */
        boolean outlasts;

        final List<WeakReference<ByteBuffer>> buffers = new ArrayList<>(0);
    }

    private Storage(Buffer buffer) {
        this.buffer = buffer;
        phase = (byte) (buffer.address() & 15);
        fence = buffer instanceof HostBuffer host ? host.fence() : null;
        mayMove = !Arenas.NATIVE_ACCESS
                && buffer instanceof HostBuffer host
                && host.sharesArena()
                && host.bytes() <= MAX_MOVED_BYTES;
    }

    /** It prefers a cached block that passes the test, if there is a test. */
    static Storage allocate(Allocator allocator, long bytes, Predicate<Buffer> idle) {
        Storage storage = new Storage(allocator.allocate(bytes, idle));
        storage.claim = new Claim.Block(storage, allocator, storage.buffer, bytes);
        return storage;
    }

    static Storage borrow(Buffer buffer) {
        Storage storage = new Storage(buffer);
        storage.lender = buffer instanceof HostBuffer host && host.isNative() ? Loan.claimAt(host.address()) : null;
        return storage;
    }

    Claim claim() {
        return claim == null ? lender : claim;
    }

    /** Throws if borrowed memory is gone, or is not this thread's to use. */
    void checkAccess() {
        if (lender != null && lender.freed) {
            throw new IllegalStateException("the memory that this tensor wraps was leased, and has been given back");
        }
        buffer.checkAccess();
    }

    /** Takes over host memory, which is released with the last reference. */
    public static Storage adopt(HostBuffer memory, Runnable release) {
        Storage storage = new Storage(memory);
        storage.claim = new Claim.Other(storage, release);
        return storage;
    }

    /** A read-only part of host memory that the user never sees whole. It takes over one reference. */
    Storage part(long offset, long bytes) {
        HostBuffer whole = (HostBuffer) buffer;
        // A segment of a part that is too large to move lasts as long as the whole.
        if (bytes > MAX_MOVED_BYTES) {
            claim.exposed = true;
        }
        return adopt(
                HostBuffer.sharing(whole.segment().asSlice(offset, bytes).asReadOnly(), whole.arena()), this::release);
    }

    public Buffer buffer() {
        return buffer;
    }

    int phase() {
        return phase;
    }

    public boolean isPinned() {
        return fence != null;
    }

    /** Whatever reads or writes host memory calls this first. It throws, once, if what arrived came from a bad index. */
    void awaitTransfers() {
        if (fence != null) {
            fence.await();
            Doubts arrived = doubts;
            if (arrived != Doubts.NONE) {
                doubts = Doubts.NONE;
                arrived.confirm();
            }
        }
    }

    Doubts doubts() {
        return doubts;
    }

    /** Notes that a view has been given values with these doubts. Earlier ones stay while part of their values may, until they are reported. */
    void wrote(Handle view, Doubts added) {
        if (added != Doubts.NONE || doubts != Doubts.NONE) {
            long bytes = claim instanceof Claim.Block block ? block.bytes : buffer.bytes();
            synchronized (this) {
                doubts = Doubts.NONE.and(added).and(view.spec().bytes() < bytes ? doubts.unreported() : Doubts.NONE);
            }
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
        release(false);
    }

    @SuppressWarnings("ReachabilityFenceUsage")
    private void release(boolean forgotten) {
        if (claim == null || REFERENCES.decrementAndGet(this) > 0) {
            return;
        }
        Claim own = claim;
        own.cancel();
        Reference.reachabilityFence(this);
        Lending lent = lending;
        for (int i = 0; lent != null && i < lent.buffers.size(); i++) {
            Optional.ofNullable(lent.buffers.get(i).get()).ifPresent(stale -> stale.limit(0));
        }
        if (lent == null || lent.arena == null) {
            own.free(forgotten);
        } else {
            Arenas.closeThen(lent.arena, () -> own.free(forgotten));
        }
    }

    /** Keeps the memory where it is until {@link #endWrite}. Readers need no such call, since the old place stays valid. */
    void beginWrite() {
        while (mayMove) {
            int count = writers;
            if (count == MOVING) {
                LockSupport.parkNanos(MOVE_WAIT_NANOS);
            } else if (WRITERS.compareAndSet(this, count, count + 1)) {
                return;
            }
        }
    }

    void endWrite() {
        if (mayMove) {
            WRITERS.decrementAndGet(this);
        }
    }

    /** A lease keeps the memory where it is, for too long to wait for. */
    synchronized void beginLease() {
        LEASES.incrementAndGet(this);
    }

    /** Gives up the lease's reference too. A segment of a forgotten lease's buffer may live on, so no other tensor gets that memory. */
    void endLease(boolean forgotten) {
        if (forgotten && claim != null) {
            claim.exposed = true;
        }
        LEASES.decrementAndGet(this);
        release(forgotten);
    }

    /** Whether the user can reach the memory with no call of ours. */
    boolean isLent() {
        return leases > 0 || lending != null;
    }

    /** Makes a buffer of {@link #lend}'s throw after the last reference, if its arena would not. */
    synchronized void emptyOnRelease(ByteBuffer shown) {
        if (lending != null && lending.outlasts) {
            if (Integer.bitCount(lending.buffers.size()) == 1) {
                lending.buffers.removeIf(known -> known.refersTo(null));
            }
            lending.buffers.add(new WeakReference<>(shown));
        }
    }

    private Lending lending() {
        if (lending == null) {
            lending = new Lending();
        }
        return lending;
    }

    /** Host memory as a segment that dies before the memory is reused, and keeps it from the collector. The caller holds a reference. */
    synchronized MemorySegment lend(long offset, long bytes) {
        if (claim == null) {
            return ((HostBuffer) buffer).segment().asSlice(offset, bytes);
        }
        if (lending().whole == null) {
            lending.whole = underOwnArena();
        }
        MemorySegment slice = lending.lastSlice.get();
        if (slice == null || slice.address() != lending.whole.address() + offset || slice.byteSize() != bytes) {
            slice = lending.whole.asSlice(offset, bytes);
            lending.lastSlice = new WeakReference<>(slice);
            if (lending.arena == null) {
                Watch _ = Watch.tie(slice, this);
            }
        }
        return slice;
    }

    @SuppressWarnings({"restricted", "ReachabilityFenceUsage"})
    private MemorySegment underOwnArena() {
        HostBuffer host = (HostBuffer) buffer;
        if (Arenas.NATIVE_ACCESS && (host.sharesArena() || claim instanceof Claim.Block)) {
            // The action ties this storage to the segment and its slices, so that the collector frees neither alone.
            lending.arena = Arena.ofShared();
            return host.segment().reinterpret(lending.arena, _ -> Reference.reachabilityFence(this));
        }
        if (mayMove && leases == 0) {
            return move(host);
        }
        lending.outlasts = host.sharesArena();
        claim.exposed = true;
        return host.segment();
    }

    private MemorySegment move(HostBuffer from) {
        claim.refuge = Arenas.open();
        MemorySegment to = claim.refuge.allocate(phase + from.bytes(), 64).asSlice(phase);
        MemorySegment moved = from.isReadOnly() ? to.asReadOnly() : to;
        HostBuffer next = new HostBuffer(moved, claim.refuge);
        while (!WRITERS.compareAndSet(this, 0, MOVING)) {
            LockSupport.parkNanos(MOVE_WAIT_NANOS);
        }
        try {
            to.copyFrom(from.segment());
            buffer = next;
        } finally {
            writers = 0;
        }
        return moved;
    }
}
