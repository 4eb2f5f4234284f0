package dev.tilework.internal.runtime;

import dev.tilework.internal.backend.Buffer;
import dev.tilework.internal.layout.Layout;
import dev.tilework.internal.layout.Spec;
import dev.tilework.internal.move.Step;
import dev.tilework.internal.move.View;
import dev.tilework.internal.number.ElementType;
import dev.tilework.internal.op.Conversions;
import dev.tilework.internal.op.Elementwise;
import java.util.Arrays;
import java.util.List;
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

    /** A dense handle on memory that someone else owns. */
    public static Handle borrow(Engine engine, Buffer memory, Spec spec) {
        return new Handle(engine, Storage.borrow(memory), View.dense(spec));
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
        if (storage.isBorrowed()) {
            storage.buffer().checkAccess();
        }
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

    /** A dense, read-only handle on bytes of this host storage, which need not be aligned. */
    public Handle part(String op, long byteOffset, Spec spec) {
        pin(op);
        return new Handle(engine, storage.part(byteOffset, spec.bytes()), View.dense(spec));
    }

    /** Other views of the storage that take no reference: they are not closed, and last only while this handle is open. */
    Handle[] unowned(View[] views) {
        Handle[] handles = new Handle[views.length];
        Arrays.setAll(handles, i -> new Handle(engine, storage, views[i]));
        return handles;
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

    /** A converted view by {@code Ops.cast}'s rules. */
    public Handle as(ElementType type) {
        List<Step> steps = Conversions.cast("as", spec(), type);
        if (type.bits() < 8) {
            Spec.checked("as", type, spec().shape(), 0);
        }
        return converted("as", steps, -1);
    }

    /** A converted view with a scale whose entries, if it has several, lie along an axis. */
    public Handle scaled(String op, Step.Scale scale, int axis) {
        return converted(op, List.of(scale), scale.entries() > 1 ? Math.floorMod(axis, spec().rank()) : -1);
    }

    private Handle converted(String op, List<Step> steps, int entryAxis) {
        if (view.hasRoomFor(steps)) {
            return with(op, view.then(steps, entryAxis));
        }
        try (Handle stored = copy(op, spec())) {
            return stored.converted(op, steps, entryAxis);
        }
    }

    /** Refuses a converted view, for calls that show the memory itself. */
    public void requireStored(String op) {
        if (view.isConverted()) {
            throw new IllegalStateException(
                    op + ": the tensor is a converted view, whose values are not in memory; call contiguous() first");
        }
    }

    public void requireOpen(String op) {
        pin(op);
        unpin();
    }

    @Override
    public void close() {
        if (CLOSED.compareAndSet(this, 0, 1)) {
            storage.release();
        }
    }
}
