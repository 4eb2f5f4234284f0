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
 * <p>A segment that the user gets must become invalid when the storage is freed, so it needs an arena of its own. With native
 * access any memory can be given one. Without it, small memory that shares an arena moves to one of its own, at a moment when
 * nothing writes it.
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

    /** The address modulo 16. It stays the same if the memory moves to another arena. */
    private final byte phase;

    /** Null unless the memory is pinned. */
    private final Fence fence;

    /** Null if the memory is borrowed. It is set before the storage is shared. */
    private Claim claim;

    private final boolean mayMove;
    private volatile int writers;
    private volatile int leases;
    private volatile Lending lending;

    /** Updated under the storage's lock, since several threads may write different parts of one storage at once. */
    private volatile UnconfirmedChecks unconfirmed = UnconfirmedChecks.NONE;

    /** If this wraps a lease's buffer, the claim of the storage that owns the memory. Otherwise null. */
    private Claim lender;

    /** State that is needed only once the user has been given a segment of the memory. */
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

    /** {@code idle} tells which cached blocks are worth taking, or is null if all are. */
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
        // A part this large is not moved to its own arena, so a segment of it stays valid as long as the whole.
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

    /**
     * Call this before reading or writing host memory. If a transfer brought values that came from a bad index, it throws, but
     * only once.
     */
    void awaitTransfers() {
        if (fence != null) {
            fence.await();
            UnconfirmedChecks arrived = unconfirmed;
            if (arrived != UnconfirmedChecks.NONE) {
                unconfirmed = UnconfirmedChecks.NONE;
                arrived.confirm();
            }
        }
    }

    UnconfirmedChecks unconfirmed() {
        return unconfirmed;
    }

    /**
     * Records the checks that a view's new values depend on. If the view covers only part of the storage, earlier checks stay
     * too, until they are reported.
     */
    void wrote(Handle view, UnconfirmedChecks added) {
        if (added != UnconfirmedChecks.NONE || unconfirmed != UnconfirmedChecks.NONE) {
            long bytes = claim instanceof Claim.Block block ? block.bytes : buffer.bytes();
            synchronized (this) {
                unconfirmed = UnconfirmedChecks.NONE
                        .and(added)
                        .and(view.spec().bytes() < bytes ? unconfirmed.unreported() : UnconfirmedChecks.NONE);
            }
        }
    }

    /** True if someone else owns the memory, which may then overlap any other storage's. */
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

    /** Keeps the memory where it is until {@link #endLease}. A lease may last long, so a move is skipped instead of waiting for it. */
    synchronized void beginLease() {
        LEASES.incrementAndGet(this);
    }

    /**
     * Also releases the lease's reference. A forgotten lease's memory is not reused, since a segment made from its buffer may
     * still exist.
     */
    void endLease(boolean forgotten) {
        if (forgotten && claim != null) {
            claim.exposed = true;
        }
        LEASES.decrementAndGet(this);
        release(forgotten);
    }

    /** True if the user has been given a buffer or a segment, and so can reach the memory without calling the library. */
    boolean isLent() {
        return leases > 0 || lending != null;
    }

    /** Arranges to set a buffer's limit to 0 when the storage is freed, if its arena will stay open, so that a later access throws. */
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

    /**
     * Host memory as a segment for the user. The segment keeps the storage from being collected, and the memory is not reused
     * while the segment is valid. The caller must hold a reference.
     */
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
