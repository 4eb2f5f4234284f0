package dev.tilework;

import dev.tilework.internal.backend.HostBuffer;
import dev.tilework.internal.cpu.ragged.RaggedWriter;
import dev.tilework.internal.layout.Arguments;
import dev.tilework.internal.layout.Spec;
import dev.tilework.internal.op.Collate;
import dev.tilework.internal.op.Operation;
import dev.tilework.internal.runtime.Handle;
import dev.tilework.internal.runtime.Transfers;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;

/** Makes a {@link Batch} of tensors or of Java arrays. A null {@code out} asks for a new one. */
final class Collating {
    private Collating() {}

    static Batch ofTensors(List<Tensor> items, Collation collation, Batch out) {
        Tensor[] tensors = Arguments.each("collate", "input", items, new Tensor[0]);
        Handle[] inputs = Ops.handles(tensors);
        Collate collate = checked(Ops.specs(tensors), collation);
        return run(tensors[0].device(), collate, inputs, out);
    }

    static Batch ofRows(Object[] given, DType dtype, Collation collation, Batch out) {
        // One snapshot, since another thread might be changing the rows.
        Object[] rows = Arguments.given("collate", "the array", given).clone();
        // In a loop of their own, the cache misses on the rows overlap.
        int[] lengths = new int[rows.length];
        int longest = 0;
        for (int i = 0; i < rows.length; i++) {
            if (rows[i] == null) {
                throw new IllegalArgumentException("collate: row " + i + " is null");
            }
            lengths[i] = rows[i] instanceof int[] ints ? ints.length : ((long[]) rows[i]).length;
            longest = lengths[i] > lengths[longest] ? i : longest;
        }
        // The checks and the batch's length depend on the longest row alone, so the others share one spec.
        Spec[] specs = new Spec[rows.length];
        Arrays.fill(specs, new Spec(dtype.type, new long[] {0}, 0));
        if (rows.length > 0) {
            specs[longest] = new Spec(dtype.type, new long[] {lengths[longest]}, 0);
        }
        boolean uploads = out != null && out.values().device().isCuda();
        Optional<Operation> direct =
                out == null || uploads || (isPlainNative(out.values()) && isPlainNative(out.mask()))
                        ? checked(specs, collation).ofRows(rows, lengths, RaggedWriter.MAX_LENGTH)
                        : Optional.empty();
        Operation collate = direct.orElseGet(() -> {
            Arrays.setAll(specs, i -> new Spec(dtype.type, new long[] {lengths[i]}, 0));
            return checked(specs, collation);
        });
        Handle[] inputs = new Handle[direct.isPresent() ? 0 : rows.length];
        Arrays.setAll(inputs, i -> ArrayCopies.borrow("collate", rows[i], dtype));
        if (!uploads) {
            return run(Device.cpu(), collate, inputs, out);
        }
        Transfers.runAndUpload(collate, inputs, Ops.handles(out.values(), out.mask()), Device.cpu().engine);
        return out;
    }

    /** Such a tensor cannot overlap a row. */
    private static boolean isPlainNative(Tensor tensor) {
        return tensor.handle.view().isContiguous()
                && tensor.handle.storage().buffer() instanceof HostBuffer host
                && host.isNative();
    }

    private static Collate checked(Spec[] items, Collation collation) {
        return new Collate(true, items, Arguments.given("collate", "the collation", collation).options);
    }

    private static Batch run(Device device, Operation collate, Handle[] inputs, Batch out) {
        if (out != null) {
            device.engine.runInto(collate, inputs, Ops.handles(out.values(), out.mask()));
            return out;
        }
        Handle[] results = device.engine.run(collate, inputs);
        return new Batch(new Tensor(device, results[0]), new Tensor(device, results[1]));
    }
}
