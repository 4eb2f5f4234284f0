package dev.tilework;

import dev.tilework.internal.layout.Arguments;
import dev.tilework.internal.layout.Spec;
import dev.tilework.internal.op.Collate;
import dev.tilework.internal.runtime.Handle;
import dev.tilework.internal.runtime.Transfers;
import java.util.List;

/** Makes a {@link Batch} of tensors or of Java arrays. A null {@code out} asks for a new one. */
final class Collating {
    private Collating() {}

    static Batch ofTensors(List<Tensor> items, Collation collation, Batch out) {
        Tensor[] tensors = Arguments.each("collate", "input", items, new Tensor[0]);
        Handle[] inputs = Ops.handles(tensors);
        Collate collate = checked(inputs, collation);
        return run(tensors[0].device(), collate, inputs, out);
    }

    static Batch ofRows(Object[] rows, DType dtype, Collation collation, Batch out) {
        Handle[] inputs = new Handle[Arguments.given("collate", "the array", rows).length];
        for (int i = 0; i < inputs.length; i++) {
            Object row = rows[i];
            if (row == null) {
                throw new IllegalArgumentException("collate: row " + i + " is null");
            }
            inputs[i] = ArrayCopies.borrow("collate", row, dtype);
        }
        Collate collate = checked(inputs, collation);
        if (out == null || !out.values().device().isCuda()) {
            return run(Device.cpu(), collate, inputs, out);
        }
        Transfers.runAndUpload(collate, inputs, Ops.handles(out.values(), out.mask()), Device.cpu().engine);
        return out;
    }

    private static Collate checked(Handle[] inputs, Collation collation) {
        Spec[] specs = new Spec[inputs.length];
        for (int i = 0; i < specs.length; i++) {
            specs[i] = inputs[i].spec();
        }
        return new Collate(true, specs, Arguments.given("collate", "the collation", collation).options);
    }

    private static Batch run(Device device, Collate collate, Handle[] inputs, Batch out) {
        if (out != null) {
            device.engine.runInto(collate, inputs, out.values().handle, out.mask().handle);
            return out;
        }
        Handle[] results = device.engine.run(collate, inputs);
        return new Batch(new Tensor(device, results[0]), new Tensor(device, results[1]));
    }
}
