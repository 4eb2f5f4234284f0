package dev.tilework;

import dev.tilework.internal.backend.HostBuffer;
import dev.tilework.internal.cpu.ragged.RaggedWriter;
import dev.tilework.internal.layout.Arguments;
import dev.tilework.internal.layout.Spec;
import dev.tilework.internal.op.BatchSpec;
import dev.tilework.internal.op.Collate;
import dev.tilework.internal.op.CollateOptions;
import dev.tilework.internal.op.JavaRows;
import dev.tilework.internal.op.Operation;
import dev.tilework.internal.runtime.Handle;
import dev.tilework.internal.runtime.Transfers;
import java.util.Arrays;
import java.util.List;
import java.util.stream.Stream;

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
        CollateOptions options = Arguments.given("collate", "the collation", collation).options;
        boolean uploads = out != null && out.values().device().isCuda();
        Operation direct = null;
        if (rows.length > 0 && (out == null || uploads || (isPlainNative(out.values()) && isPlainNative(out.mask())))) {
            Spec row = new Spec(dtype.type, new long[] {lengths[longest]}, 0);
            BatchSpec batch = BatchSpec.ofRows(rows.length, row, longest, options);
            direct = JavaRows.of(batch, rows, lengths, row, RaggedWriter.MAX_LENGTH);
        }
        Handle[] inputs = new Handle[direct == null ? rows.length : 0];
        Arrays.setAll(inputs, i -> ArrayCopies.borrow("collate", rows[i], dtype));
        Operation collate = direct != null
                ? direct
                : new Collate(true, Stream.of(inputs).map(Handle::spec).toArray(Spec[]::new), options);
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
