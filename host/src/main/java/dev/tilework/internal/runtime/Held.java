package dev.tilework.internal.runtime;

import dev.tilework.internal.backend.Buffer;
import dev.tilework.internal.backend.Operands;
import dev.tilework.internal.move.RunArguments;
import dev.tilework.internal.move.View;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;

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

    /** The U and V planes of the inputs that have them. Null until there is one, as is the next. */
    private List<Handle> chroma;

    /** Values that had to be stored for this op. */
    private List<Handle> temporaries;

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

    /** An op that cannot resample as it reads gets the pixels of such inputs stored first. */
    public void holdInputs(boolean resamples) {
        hold(inputs, "input", resamples);
    }

    public void holdOutputs() {
        hold(outputs, "out", true);
    }

    private void hold(Handle[] handles, String role, boolean resamples) {
        for (int i = 0; i < handles.length; i++) {
            Handle handle = handles[i];
            if (handle.engine() != engine || handle.isClosed()) {
                throw engine.refusal(op, handle, OutputRules.label(role, i, handles.length));
            }
            handle.pin(op);
            int index = count++;
            if (index >= inputs.length) {
                handle.storage().beginWrite();
            }
            Handle read = handle;
            if (handle.view().isSampled() && index < inputs.length) {
                handle = resamples ? handle : temporary(handle.withPixelsStored(op));
                read = resamples ? holdPlanes(handle.planes()) : handle;
            }
            Storage storage = read.storage();
            View view = handle.view();
            long offset = read.byteOffset();
            views[index] = view;
            phases[index] = view.isSampled() ? 0 : (byte) ((storage.phase() + offset) & 15);
            buffers[index] = storage.buffer();
            offsets[index] = offset;
            hash = 31 * hash + view.hashCode() + phases[index];
            storage.awaitTransfers();
        }
    }

    /** Returns the first. */
    private Handle holdPlanes(Handle[] planes) {
        for (int i = 1; i < planes.length; i++) {
            chroma = chroma == null ? new ArrayList<>() : chroma;
            chroma.add(stored(planes[i]));
            chroma.getLast().storage().awaitTransfers();
        }
        return stored(planes[0]);
    }

    private Handle stored(Handle plane) {
        return Pictures.needsStoring(plane) ? temporary(plane.copy(op, plane.spec())) : plane;
    }

    private Handle temporary(Handle handle) {
        temporaries = temporaries == null ? new ArrayList<>() : temporaries;
        temporaries.add(handle);
        return handle;
    }

    public View[] views() {
        return views;
    }

    public byte[] phases() {
        return phases;
    }

    public Operands operands(RunArguments arguments) {
        if (chroma == null) {
            return new Operands(buffers, offsets, arguments);
        }
        int all = buffers.length + chroma.size();
        Operands operands = new Operands(Arrays.copyOf(buffers, all), Arrays.copyOf(offsets, all), arguments);
        for (int i = 0; i < chroma.size(); i++) {
            operands.buffers()[buffers.length + i] = chroma.get(i).storage().buffer();
            operands.offsets()[buffers.length + i] = chroma.get(i).byteOffset();
        }
        return operands;
    }

    /** Of the views and phases. */
    int hash() {
        return hash;
    }

    @Override
    public void close() {
        if (temporaries != null) {
            temporaries.forEach(Handle::close);
        }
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
