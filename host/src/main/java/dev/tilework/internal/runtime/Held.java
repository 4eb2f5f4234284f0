package dev.tilework.internal.runtime;

import dev.tilework.internal.backend.Buffer;
import dev.tilework.internal.backend.Operands;
import dev.tilework.internal.backend.Verdict;
import dev.tilework.internal.move.RunArguments;
import dev.tilework.internal.move.View;
import dev.tilework.internal.op.CopyEach;
import dev.tilework.internal.op.NoKey;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;

/**
 * The operands of one running op, inputs first. One pass holds each and notes all that planning and running need of it, since
 * every further pass over a thousand tensors would cost as much as copying them. After a close it can hold the same arrays' handles again.
 */
public final class Held implements AutoCloseable {
    private static final Handle[] NONE = {};

    private final Engine engine;
    private final String op;
    private final Handle[] inputs;
    private final Handle[] outputs;
    private final View[] views;
    private final byte[] phases;
    private final Buffer[] buffers;
    private final long[] offsets;
    /** Those of the inputs. */
    private UnconfirmedChecks unconfirmed = UnconfirmedChecks.NONE;

    private int count;

    /** Of the views and phases so far, and of the inputs' alone. */
    private int hash;

    private int inputHash;

    /** Whether an operand has other memory than when this was last asked. */
    private boolean moved;

    /** The sources of derived inputs, apart from the first of each. Null until there is one, as is the next. */
    private List<Handle> further;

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

    /** An op that cannot work out derived inputs as it reads gets them stored first. */
    public void holdInputs(boolean fuses) {
        if (hold(inputs, "input", fuses)) {
            holdSources();
        }
        inputHash = hash;
    }

    public void holdOutputs() {
        hold(outputs, "out", true);
    }

    /** Returns whether any is left derived. */
    @SuppressWarnings("ReferenceEquality")
    private boolean hold(Handle[] handles, String role, boolean fuses) {
        boolean derived = false;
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
            if (handle.sources() != null && !fuses) {
                handle = temporary(handle.stored(op));
            }
            if (handle.sources() != null) {
                views[index] = handle.view();
                derived = true;
            } else if (views[index] == handle.view()
                    && buffers[index] == handle.storage().buffer()) {
                await(handle.storage(), index < inputs.length);
            } else {
                views[index] = handle.view();
                place(index, handle);
            }
            hash = hashWith(hash, views[index], phases[index]);
        }
        return derived;
    }

    private static int hashWith(int hash, View view, int phase) {
        return 31 * hash + view.hashCode() + phase;
    }

    private void place(int index, Handle handle) {
        Storage storage = handle.storage();
        offsets[index] = handle.byteOffset();
        phases[index] = (byte) ((storage.phase() + offsets[index]) & 15);
        Buffer buffer = storage.buffer();
        if (buffers[index] != buffer) {
            buffers[index] = buffer;
            moved = true;
        }
        await(storage, index < inputs.length);
    }

    private void await(Storage storage, boolean reads) {
        storage.awaitTransfers();
        unconfirmed = reads ? unconfirmed.and(storage.unconfirmed()) : unconfirmed;
    }

    /** All sources that must be stored are stored by one op, however many inputs have them. */
    private void holdSources() {
        List<Handle> unread = new ArrayList<>();
        for (Handle input : inputs) {
            for (int i = 0; input.sources() != null && i < input.sources().length; i++) {
                if (needsStoring(input, i)) {
                    unread.add(input.sources()[i]);
                }
            }
        }
        Handle[] stored = unread.isEmpty()
                ? NONE
                : engine.run(new CopyEach(op, unread.stream().map(Handle::spec).toList()), unread.toArray(NONE));
        for (Handle handle : stored) {
            temporary(handle);
        }
        further = new ArrayList<>();
        for (int index = 0, next = 0; index < inputs.length; index++) {
            Handle input = inputs[index];
            for (int i = 0; input.sources() != null && i < input.sources().length; i++) {
                Handle source = needsStoring(input, i) ? stored[next++] : input.sources()[i];
                if (i == 0) {
                    place(index, source);
                    // A picture's plan serves any address, and its taps are slow to make.
                    phases[index] = input.view().isSampled() ? 0 : phases[index];
                } else {
                    further.add(source);
                    await(source.storage(), true);
                }
            }
        }
    }

    private static boolean needsStoring(Handle input, int source) {
        return input.view().isSampled()
                ? Pictures.needsStoring(input.sources()[source])
                : Lookups.needsStoring(input.view().indexing(), source, input.sources()[source]);
    }

    /** The outputs will depend on a check of indices that a GPU is still to make. Null stands for none. */
    public void dependOn(Verdict check) {
        unconfirmed = unconfirmed.and(check);
    }

    /** Notes that the outputs have been written from the inputs. */
    public void wrote() {
        for (Handle output : outputs) {
            output.storage().wrote(output, unconfirmed);
        }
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
        if (further == null) {
            return new Operands(buffers, offsets, arguments);
        }
        int all = buffers.length + further.size();
        Operands operands = new Operands(Arrays.copyOf(buffers, all), Arrays.copyOf(offsets, all), arguments);
        for (int i = 0; i < further.size(); i++) {
            operands.buffers()[buffers.length + i] = further.get(i).storage().buffer();
            operands.offsets()[buffers.length + i] = further.get(i).byteOffset();
        }
        return operands;
    }

    /** What decides a plan for these operands, or for the inputs alone. */
    public PlanCache.Key key(Record options, boolean withOutputs, RunArguments arguments) {
        return new PlanCache.Key(
                engine.backend().policy(),
                op,
                options,
                views,
                phases,
                withOutputs ? views.length : inputs.length,
                arguments.slots(),
                withOutputs ? hash : inputHash);
    }

    /** The key of dense inputs whose addresses are multiples of 16. */
    public static PlanCache.Key keyOfAligned(Engine engine, String op, View[] inputs) {
        int hash = 0;
        for (View input : inputs) {
            hash = hashWith(hash, input, 0);
        }
        return new PlanCache.Key(
                engine.backend().policy(),
                op,
                NoKey.INSTANCE,
                inputs,
                new byte[inputs.length],
                inputs.length,
                RunArguments.NONE.slots(),
                hash);
    }

    /** Whether any operand has had other memory since the last call of this. */
    public boolean hasMoved() {
        boolean since = moved;
        moved = false;
        return since;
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
        count = 0;
        hash = 0;
        temporaries = null;
        unconfirmed = UnconfirmedChecks.NONE;
    }
}
