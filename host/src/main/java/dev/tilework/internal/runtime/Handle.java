package dev.tilework.internal.runtime;

import dev.tilework.internal.layout.Layout;
import dev.tilework.internal.layout.Spec;
import dev.tilework.internal.move.View;
import dev.tilework.internal.op.Elementwise;
import java.lang.foreign.MemorySegment;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicIntegerFieldUpdater;

/** One reference to a storage, seen through a view: all that there is to a tensor under the API. */
public final class Handle implements AutoCloseable {
    private static final AtomicIntegerFieldUpdater<Handle> CLOSED =
            AtomicIntegerFieldUpdater.newUpdater(Handle.class, "closed");

    private final Engine engine;
    private final Storage storage;
    private final View view;
    private volatile int closed;

    /** Takes over one reference to the storage. */
    public Handle(Engine engine, Storage storage, View view) {
        this.engine = engine;
        this.storage = storage;
        this.view = view;
    }

    public Engine engine() {
        return engine;
    }

    public Storage storage() {
        return storage;
    }

    public Spec spec() {
        return view.spec();
    }

    public Layout layout() {
        return view.layout();
    }

    public View view() {
        return view;
    }

    public long byteOffset() {
        return view.byteOffset();
    }

    public boolean isClosed() {
        return closed != 0;
    }

    /** Keeps the memory from being freed until {@link #unpin}, whoever closes the handle meanwhile. */
    public void pin(String op) {
        storage.buffer().checkAccess();
        if (isClosed() || !storage.retain()) {
            throw new IllegalStateException(op + ": the tensor is closed (" + spec() + ")");
        }
    }

    public void unpin() {
        storage.release();
    }

    /** A new handle on the same storage. */
    public Handle with(String op, View other) {
        other.requireWholeBytes(op);
        pin(op);
        return new Handle(engine, storage, other);
    }

    /** A dense view or, if there is none, a dense copy. */
    public Handle dense(String op) {
        return view.isContiguous() ? with(op, view) : copy(op, spec());
    }

    /** New dense memory with these elements, in this shape or another of equal count. */
    public Handle copy(String op, Spec result) {
        return engine.run(Elementwise.copy(op, result), this)[0];
    }

    /** A view in another shape or, if there is none, a copy. */
    public Handle reshape(String op, long[] shape) {
        spec().requirePlain(op);
        Optional<View> reshaped = view.reshaped(shape);
        return reshaped.isPresent() ? with(op, reshaped.get()) : copy(op, spec().withShape(shape));
    }

    /** The memory of a dense host handle, for the user. */
    public MemorySegment lend() {
        pin("segment");
        try {
            return storage.lend().asSlice(byteOffset(), spec().bytes());
        } finally {
            unpin();
        }
    }

    @Override
    public void close() {
        if (CLOSED.compareAndSet(this, 0, 1)) {
            storage.release();
        }
    }
}
