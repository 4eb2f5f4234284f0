package dev.tilework.internal.runtime;

import dev.tilework.internal.backend.Buffer;
import dev.tilework.internal.layout.Layout;
import dev.tilework.internal.layout.Shapes;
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
import java.util.function.UnaryOperator;

/** A tensor's internal form: one reference to a storage, and a view of it. */
public final class Handle implements AutoCloseable {
    private static final AtomicIntegerFieldUpdater<Handle> CLOSED =
            AtomicIntegerFieldUpdater.newUpdater(Handle.class, "closed");

    /**
     * A source with this many nested derived views is stored at once, so that a loop which keeps deriving views does not get
     * ever slower.
     */
    static final int MAX_DEPTH = 8;

    private static final int BY_HAND = 1;
    private static final int BY_SCOPE = 2;

    private final Engine engine;
    private final Storage storage;
    private final View view;

    /**
     * What a derived view reads, or null for other views. A picture has an image, or Y, U and V. A lookup has a table, then any
     * indices, then any bitmap. This handle holds a reference to each.
     */
    private final Handle[] sources;

    private volatile int closed;

    /** Takes over one reference to the storage. */
    public Handle(Engine engine, Storage storage, View view) {
        this(engine, storage, view, null);
    }

    private Handle(Engine engine, Storage storage, View view, Handle[] sources) {
        this.sources = sources;
        this.engine = engine;
        this.storage = storage;
        this.view = view;
    }

    /** A dense handle on memory that someone else owns. */
    public static Handle borrow(Engine engine, Buffer memory, Spec spec) {
        return borrow(engine, memory, View.dense(spec));
    }

    public static Handle borrow(Engine engine, Buffer memory, View view) {
        return new Handle(engine, Storage.borrow(memory), view);
    }

    /** A derived view of other handles' values. */
    static Handle derived(String op, View view, Handle... from) {
        Handle[] sources = new Handle[from.length];
        for (int i = 0; i < sources.length; i++) {
            from[i].requireOpen(op);
            sources[i] = new Handle(from[i].engine, from[i].storage, from[i].view, from[i].sources);
        }
        Handle handle = new Handle(sources[0].engine, sources[0].storage, view, sources);
        handle.pin(op);
        return handle;
    }

    /** Null unless the view is derived. They last while this handle is open or pinned. */
    Handle[] sources() {
        return sources;
    }

    /** How deeply derived views are nested here: 0 for a view that is not derived. */
    int depth() {
        int deepest = 0;
        for (int i = 0; sources != null && i < sources.length; i++) {
            deepest = Math.max(deepest, 1 + sources[i].depth());
        }
        return deepest;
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
        checkAccess();
        if (isClosed() || !retain()) {
            throw new IllegalStateException(op + ": the tensor is closed (" + spec() + ")" + whyClosed());
        }
    }

    /** What follows "is closed" in an error. */
    String whyClosed() {
        return closed == BY_SCOPE
                ? "; a TensorScope closed it, so hand it out with scope.keep, or make it outside the scope"
                : "";
    }

    /** Whether closing it would free nothing. */
    public boolean holdsNothing() {
        for (int i = 1; sources != null && i < sources.length; i++) {
            if (!sources[i].holdsNothing()) {
                return false;
            }
        }
        return sources == null ? storage.isBorrowed() : sources[0].holdsNothing();
    }

    private void checkAccess() {
        if (sources != null) {
            for (Handle source : sources) {
                source.checkAccess();
            }
        } else if (storage.isBorrowed()) {
            storage.checkAccess();
        }
    }

    private boolean retain() {
        if (sources == null) {
            return storage.retain();
        }
        for (int i = 0; i < sources.length; i++) {
            if (!sources[i].retain()) {
                unpinSources(i);
                return false;
            }
        }
        return true;
    }

    public void unpin() {
        if (sources == null) {
            storage.release();
        } else {
            unpinSources(sources.length);
        }
    }

    private void unpinSources(int count) {
        for (int i = 0; i < count; i++) {
            sources[i].unpin();
        }
    }

    /** A new handle on the same storage. */
    public Handle with(String op, View other) {
        other.requireWholeBytes(op);
        pin(op);
        return new Handle(engine, storage, other, sources);
    }

    /** A dense, read-only handle on bytes of this host storage, which need not be aligned. */
    public Handle part(String op, long byteOffset, Spec spec) {
        pin(op);
        return new Handle(engine, storage.part(byteOffset, spec.bytes()), View.dense(spec));
    }

    /** Handles on other views of the storage that take no reference. Do not close them, and use them only while this handle is open. */
    Handle[] unowned(View[] views) {
        Handle[] handles = new Handle[views.length];
        Arrays.setAll(handles, i -> new Handle(engine, storage, views[i]));
        return handles;
    }

    /** A dense view or, if there is none, a dense copy. */
    public Handle dense(String op) {
        return view.isContiguous() ? with(op, view) : copy(op);
    }

    /** New dense memory with these elements. */
    public Handle copy(String op) {
        return engine.run(Elementwise.copy(op, spec()), this)[0];
    }

    /** A view in another shape or, if there is none, a copy. */
    public Handle reshape(String op, long[] shape) {
        spec().requirePlain(op);
        Optional<View> reshaped = view.reshaped(shape);
        if (reshaped.isPresent()) {
            return with(op, reshaped.get());
        }
        try (Handle stored = copy(op)) {
            return stored.reshape(op, shape);
        }
    }

    /**
     * For a change that may spread one axis over several, as windows do. A sampled tensor is stored first, since a picture's
     * axis cannot be split.
     */
    public Handle restrided(String op, UnaryOperator<Layout> change) {
        spec().requirePlain(op);
        View changed = view.arranged(change);
        if (!view.isSampled()) {
            return with(op, changed);
        }
        try (Handle stored = withPixelsStored(op)) {
            return stored.restrided(op, change);
        }
    }

    /** Writes a derived view's elements to new memory. For a picture only the pixels are written, and the result keeps the steps. */
    Handle stored(String op) {
        if (view.isSampled()) {
            return withPixelsStored(op);
        }
        if (spec().type().bits() >= Byte.SIZE) {
            return dense(op);
        }
        // A lookup writes whole bytes, and float32 holds every 4-bit value.
        try (Handle wide = with(op, view.then(Conversions.cast(op, spec(), ElementType.FLOAT32), -1));
                Handle stored = wide.dense(op)) {
            return stored.converted(op, Conversions.cast(op, stored.spec(), spec().type()));
        }
    }

    private Handle withPixelsStored(String op) {
        try (Handle pixels = with(op, view.pixels());
                Handle stored = pixels.dense(op)) {
            return stored.with(op, view.over(stored.layout()));
        }
    }

    /** A converted view by {@code Ops.cast}'s rules. */
    public Handle as(String op, ElementType type) {
        List<Step> steps = Conversions.cast(op, spec(), type);
        if (type.bits() < 8) {
            Spec.ofResult(op, type, spec().shape(), 0);
        }
        return converted(op, steps, -1);
    }

    /** A converted view with a scale whose entries, if it has several, lie along an axis. */
    public Handle scaled(String op, Step.Scale scale, int axis) {
        if (scale.entries() > 1 && spec().shape()[Math.floorMod(axis, spec().rank())] == Shapes.OPEN) {
            // The constants say how long the axis is.
            try (Handle known =
                    with(op, view.arranged(all -> all.narrow(Math.floorMod(axis, all.rank()), 0, scale.entries())))) {
                return known.scaled(op, scale, axis);
            }
        }
        return converted(op, List.of(scale), scale.entries() > 1 ? Math.floorMod(axis, spec().rank()) : -1);
    }

    /** A converted view with steps that have one entry each. */
    public Handle converted(String op, List<Step> steps) {
        return converted(op, steps, -1);
    }

    private Handle converted(String op, List<Step> steps, int entryAxis) {
        if (view.hasRoomFor(steps)) {
            return with(op, view.then(steps, entryAxis));
        }
        try (Handle stored = copy(op)) {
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
        close(BY_HAND);
    }

    public void closeWithScope() {
        close(BY_SCOPE);
    }

    private void close(int by) {
        if (CLOSED.compareAndSet(this, 0, by)) {
            unpin();
        }
    }
}
