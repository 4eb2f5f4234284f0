package dev.tilework.internal.runtime;

import dev.tilework.internal.jvm.Watch;
import java.nio.ByteBuffer;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;

/**
 * A direct buffer that keeps a tensor's memory alive until it is closed. It has no arena of its own, since closing a shared
 * arena pauses every thread. Instead, a close sets the buffer's limit to 0, and tensors that wrap the buffer check whether the
 * memory has been freed.
 */
public final class Loan implements AutoCloseable {
    /** The open loans. A debt has no strong reference to its buffer, so the collector can still find a forgotten one. */
    private static final Set<Debt> OPEN = ConcurrentHashMap.newKeySet();

    private final ByteBuffer buffer;
    private final Debt debt;

    /** The loan's reference to the storage. If the loan is never closed, it is released once the buffer has been collected. */
    private static final class Debt extends Watch {
        final Leaks leaks;

        /** Null once it is settled, since the collector's queue may hold a debt for a while. */
        volatile Storage storage;

        final long address;
        final long bytes;
        final Throwable origin = Leaks.origin();

        Debt(ByteBuffer buffer, Handle held, long address) {
            super(buffer);
            storage = held.storage();
            leaks = storage.isBorrowed() ? null : held.engine().allocator().leaks();
            this.address = address;
            bytes = buffer.capacity();
        }

        void settle(boolean forgotten) {
            OPEN.remove(this);
            Storage lent = storage;
            storage = null;
            lent.endLease(forgotten);
        }

        @Override
        protected void collected() {
            if (leaks != null) {
                leaks.reportLease(bytes, origin);
            }
            settle(true);
        }
    }

    /** Takes over the handle's reference, and a lease that its storage has begun. */
    Loan(Handle held, ByteBuffer buffer, long address) {
        this.buffer = buffer;
        debt = new Debt(buffer, held, address);
        OPEN.add(debt);
    }

    /** The claim on the leased memory at an address, or null if no lease has it. */
    static Claim claimAt(long address) {
        for (Debt debt : OPEN) {
            Storage lent = debt.storage;
            if (lent != null && address >= debt.address && address - debt.address < debt.bytes) {
                return lent.claim();
            }
        }
        return null;
    }

    public ByteBuffer buffer() {
        Storage lent = debt.storage;
        if (lent == null) {
            throw new IllegalStateException("buffer: the lease is closed");
        }
        lent.awaitTransfers();
        return buffer;
    }

    @Override
    public void close() {
        if (debt.cancel()) {
            buffer.limit(0);
            debt.settle(false);
        }
    }
}
