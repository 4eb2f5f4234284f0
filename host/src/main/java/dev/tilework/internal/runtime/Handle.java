package dev.tilework.internal.runtime;

import dev.tilework.internal.layout.Layout;
import dev.tilework.internal.op.Copy;
import dev.tilework.internal.op.Spec;
import java.lang.foreign.MemorySegment;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicIntegerFieldUpdater;

/** One reference to a storage, seen through a layout: all that there is to a tensor under the API. */
public final class Handle implements AutoCloseable {
    private static final AtomicIntegerFieldUpdater<Handle> CLOSED =
            AtomicIntegerFieldUpdater.newUpdater(Handle.class, "closed");

    private final Engine engine;
    private final Storage storage;
    private final Spec spec;
    private final Layout layout;
    private volatile int closed;

    /** Takes over one reference to the storage. The layout is of the stored dims. */
    public Handle(Engine engine, Storage storage, Spec spec, Layout layout) {
        this.engine = engine;
        this.storage = storage;
        this.spec = spec;
        this.layout = layout;
    }

    public Engine engine() {
        return engine;
    }

    public Storage storage() {
        return storage;
    }

    public Spec spec() {
        return spec;
    }

    public Layout layout() {
        return layout;
    }

    public long byteOffset() {
        return spec.type().bytes(layout.offset());
    }

    public boolean isClosed() {
        return closed != 0;
    }

    /** Keeps the memory from being freed until {@link #unpin}, whoever closes the handle meanwhile. */
    public void pin(String op) {
        storage.buffer().checkAccess();
        if (isClosed() || !storage.retain()) {
            throw new IllegalStateException(op + ": the tensor is closed (" + spec + ")");
        }
    }

    public void unpin() {
        storage.release();
    }

    /** A new handle on the same storage. */
    public Handle view(String op, Spec viewSpec, Layout viewLayout) {
        viewLayout.requireWholeBytes(op, viewSpec.type().bits());
        pin(op);
        return new Handle(engine, storage, viewSpec, viewLayout);
    }

    public Handle view(String op, Layout viewLayout) {
        return view(op, new Spec(spec.type(), viewLayout.shape(), 0), viewLayout);
    }

    /** A dense view or, if there is none, a dense copy. */
    public Handle dense(String op) {
        return layout.isDense() ? view(op, spec, layout) : engine.run(new Copy(op, spec), this)[0];
    }

    /** A view in another shape or, if there is none, a copy. */
    public Handle reshape(String op, long[] shape) {
        spec.requirePlain(op);
        Optional<Layout> view = layout.reshape(shape);
        return view.isPresent() ? view(op, view.get()) : engine.run(new Copy(op, spec.withShape(shape)), this)[0];
    }

    /** The memory of a dense host handle, for the user. */
    public MemorySegment lend() {
        pin("segment");
        try {
            return storage.lend().asSlice(byteOffset(), spec.bytes());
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
