package dev.tilework.internal.runtime;

import dev.tilework.internal.backend.Backend;
import java.lang.foreign.MemorySegment;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;

/** Gives the user direct access to a host tensor's memory. */
public final class HostAccess {
    private HostAccess() {}

    /** {@link #segment} as a buffer. */
    public static ByteBuffer buffer(Handle handle) {
        try (Handle held = hold("asByteBuffer", handle)) {
            ByteBuffer buffer = buffer("asByteBuffer", segment(held));
            held.storage().emptyOnRelease(buffer);
            return buffer;
        }
    }

    public static MemorySegment segment(Handle handle) {
        try (Handle held = hold("segment", handle)) {
            held.storage().awaitTransfers();
            return held.storage().lend(held.byteOffset(), held.spec().bytes());
        }
    }

    public static Loan lend(Handle handle) {
        Handle held = hold("lease", handle);
        held.storage().beginLease();
        try {
            MemorySegment memory = Transfers.memory(held);
            if (!memory.isNative()) {
                throw new IllegalStateException(
                        "lease: the tensor is a view of a Java array, which has no direct buffer; call copy() first");
            }
            return new Loan(held, buffer("lease", memory), memory.address());
        } catch (RuntimeException | Error e) {
            held.storage().endLease(false);
            throw e;
        }
    }

    private static ByteBuffer buffer(String op, MemorySegment memory) {
        if (memory.byteSize() > Integer.MAX_VALUE - 8) {
            throw new IllegalStateException(
                    op + ": " + memory.byteSize() + " bytes do not fit a ByteBuffer; take slices, or use segment()");
        }
        try {
            return memory.asByteBuffer().order(ByteOrder.nativeOrder());
        } catch (UnsupportedOperationException notBytes) {
            throw new IllegalStateException(
                    op + ": the tensor is a view of a Java array that is not a byte[]; call copy() first", notBytes);
        }
    }

    private static Handle hold(String op, Handle handle) {
        handle.requireOpen(op);
        Backend backend = handle.engine().backend();
        if (backend.isCuda()) {
            throw new IllegalStateException(op + ": the tensor is on " + backend.name() + "; call to(Device.cpu())"
                    + (handle.view().isConverted() ? " and contiguous()" : "") + " first");
        }
        handle.requireStored(op);
        if (!handle.layout().isDense()) {
            throw new IllegalStateException(op + ": the tensor is not contiguous; call contiguous() first");
        }
        return handle.with(op, handle.view());
    }
}
