package dev.tilework;

import dev.tilework.internal.layout.Arguments;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;

/** Closes every tensor that its thread makes while it is open, except those kept. Views of your own memory hold nothing, so it leaves them alone. Scopes nest. */
public final class TensorScope implements AutoCloseable {
    private static final ThreadLocal<TensorScope> INNERMOST = new ThreadLocal<>();
    private static final int FIRST_CAPACITY = 4;
    private static final int FIRST_SWEEP = 64;

    private final Thread owner = Thread.currentThread();
    private final TensorScope outer = INNERMOST.get();

    /** The tensors to close. {@link #keep} leaves a null in a tensor's place. */
    private final List<Tensor> tensors = new ArrayList<>(FIRST_CAPACITY);

    /** Null until the first lease. */
    private List<Tensor.Lease> leases;

    private int sweepAt = FIRST_SWEEP;
    private boolean closed;

    private TensorScope() {}

    /** Opens a scope on the calling thread. */
    public static TensorScope open() {
        TensorScope scope = new TensorScope();
        INNERMOST.set(scope);
        return scope;
    }

    static void track(Tensor tensor) {
        TensorScope scope = INNERMOST.get();
        if (scope != null && !tensor.handle.holdsNothing()) {
            scope.add(tensor);
        }
    }

    private void add(Tensor tensor) {
        // A long-lived scope must not grow with tensors that were closed by hand.
        if (tensors.size() >= sweepAt) {
            tensors.removeIf(listed -> listed == null || listed.isClosed());
            for (int slot = 0; slot < tensors.size(); slot++) {
                tensors.get(slot).scopeSlot = slot;
            }
            sweepAt = Math.max(FIRST_SWEEP, 2 * tensors.size());
        }
        tensor.scopeSlot = tensors.size();
        tensors.add(tensor);
    }

    /**
     * Hands a tensor to the enclosing scope or, if there is none, to the caller. A tensor from outside this scope outlives
     * it already, and stays where it is.
     *
     * @return the same tensor
     */
    public Tensor keep(Tensor tensor) {
        Arguments.given("keep", "the tensor", tensor);
        requireOpen("keep");
        for (TensorScope scope = INNERMOST.get(); scope != outer; scope = scope.outer) {
            int slot = tensor.scopeSlot;
            if (slot < scope.tensors.size() && scope.tensors.get(slot) == tensor) {
                scope.tensors.set(slot, null);
                if (outer != null) {
                    outer.add(tensor);
                }
                break;
            }
        }
        return tensor;
    }

    /** The buffer of a new {@link Tensor#lease}, which this scope closes. */
    public ByteBuffer buffer(Tensor tensor) {
        Arguments.given("buffer", "the tensor", tensor);
        requireOpen("buffer");
        leases = leases == null ? new ArrayList<>(FIRST_CAPACITY) : leases;
        leases.add(tensor.lease());
        return leases.getLast().buffer();
    }

    /** Closes the scope's leases and tensors, and any inner scope that was left open. A second call does nothing. */
    @Override
    public void close() {
        requireOwner("close");
        if (closed) {
            return;
        }
        while (INNERMOST.get() != this) {
            INNERMOST.get().close();
        }
        closed = true;
        INNERMOST.set(outer);
        RuntimeException failure = null;
        for (int i = tensors.size() + (leases == null ? 0 : leases.size()) - 1; i >= 0; i--) {
            try {
                if (i >= tensors.size()) {
                    leases.removeLast().close();
                } else if (tensors.get(i) != null) {
                    tensors.get(i).handle.closeWithScope();
                }
            } catch (RuntimeException e) {
                failure = failure == null ? e : failure;
            }
        }
        tensors.clear();
        if (failure != null) {
            throw failure;
        }
    }

    private void requireOpen(String op) {
        requireOwner(op);
        if (closed) {
            throw new IllegalStateException(op + ": the scope is closed");
        }
    }

    private void requireOwner(String op) {
        if (Thread.currentThread() != owner) {
            throw new IllegalStateException(op + ": this scope belongs to another thread, " + owner);
        }
    }
}
