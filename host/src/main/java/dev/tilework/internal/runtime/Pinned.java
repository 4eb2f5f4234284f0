package dev.tilework.internal.runtime;

import dev.tilework.internal.backend.Operands;
import dev.tilework.internal.move.View;

/**
 * The operands of one running op, inputs first. One pass pins each and notes all that planning and running need of it, since
 * every further pass over a thousand tensors would cost as much as copying them.
 */
public final class Pinned implements AutoCloseable {
    private final Engine engine;
    private final String op;
    private final Storage[] storages;
    private final View[] views;
    private final int[] phases;
    private final Operands operands;
    private int count;
    private int hash;

    Pinned(Engine engine, String op, int total) {
        this.engine = engine;
        this.op = op;
        storages = new Storage[total];
        views = new View[total];
        phases = new int[total];
        operands = new Operands(total);
    }

    void addAll(Handle[] handles, String role) {
        for (int i = 0; i < handles.length; i++) {
            Handle handle = handles[i];
            if (handle.engine() != engine || handle.isClosed()) {
                throw engine.refusal(op, handle, OutputRules.label(role, i, handles.length));
            }
            handle.pin(op);
            Storage storage = handle.storage();
            View view = handle.view();
            long offset = view.byteOffset();
            int phase = (int) ((storage.address() + offset) & 15);
            storages[count] = storage;
            views[count] = view;
            phases[count] = phase;
            operands.buffers()[count] = storage.buffer();
            operands.offsets()[count++] = offset;
            hash = 31 * hash + view.hashCode() + phase;
        }
    }

    View[] views() {
        return views;
    }

    int[] phases() {
        return phases;
    }

    Operands operands() {
        return operands;
    }

    /** Of the views and phases. */
    int hash() {
        return hash;
    }

    @Override
    public void close() {
        for (int i = 0; i < count; i++) {
            storages[i].release();
        }
    }
}
