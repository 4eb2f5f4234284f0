package dev.tilework.internal.runtime;

import dev.tilework.internal.backend.Buffer;
import dev.tilework.internal.backend.Operands;
import dev.tilework.internal.move.RunArguments;
import dev.tilework.internal.move.View;

/**
 * The operands of one running op, inputs first. One pass holds each and notes all that planning and running need of it, since
 * every further pass over a thousand tensors would cost as much as copying them.
 */
public final class Held implements AutoCloseable {
    private final Engine engine;
    private final String op;
    private final Handle[] inputs;
    private final Handle[] outputs;
    private final View[] views;
    private final byte[] phases;
    private final Buffer[] buffers;
    private final long[] offsets;
    private int count;
    private int hash;

    /** The outputs may still be null. */
    public Held(Engine engine, String op, Handle[] inputs, Handle[] outputs) {
        this.engine = engine;
        this.op = op;
        this.inputs = inputs;
        this.outputs = outputs;
        views = new View[inputs.length + outputs.length];
        phases = new byte[views.length];
        buffers = new Buffer[views.length];
        offsets = new long[views.length];
    }

    public void holdInputs() {
        hold(inputs, "input");
    }

    public void holdOutputs() {
        hold(outputs, "out");
    }

    private void hold(Handle[] handles, String role) {
        for (int i = 0; i < handles.length; i++) {
            Handle handle = handles[i];
            if (handle.engine() != engine || handle.isClosed()) {
                throw engine.refusal(op, handle, OutputRules.label(role, i, handles.length));
            }
            handle.pin(op);
            int index = count++;
            Storage storage = handle.storage();
            if (index >= inputs.length) {
                storage.beginWrite();
            }
            View view = handle.view();
            long offset = view.byteOffset();
            views[index] = view;
            phases[index] = (byte) ((storage.phase() + offset) & 15);
            buffers[index] = storage.buffer();
            offsets[index] = offset;
            hash = 31 * hash + view.hashCode() + phases[index];
            storage.awaitTransfers();
        }
    }

    public View[] views() {
        return views;
    }

    public byte[] phases() {
        return phases;
    }

    public Operands operands(RunArguments arguments) {
        return new Operands(buffers, offsets, arguments);
    }

    /** Of the views and phases. */
    int hash() {
        return hash;
    }

    @Override
    public void close() {
        for (int i = 0; i < count; i++) {
            if (i < inputs.length) {
                inputs[i].unpin();
            } else {
                outputs[i - inputs.length].storage().endWrite();
                outputs[i - inputs.length].unpin();
            }
        }
    }
}
