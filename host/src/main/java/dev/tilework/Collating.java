package dev.tilework;

import dev.tilework.internal.backend.HostBuffer;
import dev.tilework.internal.cpu.ragged.RaggedWriter;
import dev.tilework.internal.layout.Arguments;
import dev.tilework.internal.layout.Layout;
import dev.tilework.internal.layout.Shapes;
import dev.tilework.internal.layout.Spec;
import dev.tilework.internal.move.Indices;
import dev.tilework.internal.move.Lookup;
import dev.tilework.internal.number.ElementType;
import dev.tilework.internal.op.BatchSpec;
import dev.tilework.internal.op.Collate;
import dev.tilework.internal.op.CollateOptions;
import dev.tilework.internal.op.CopyEach;
import dev.tilework.internal.op.DataDependent;
import dev.tilework.internal.op.JavaRows;
import dev.tilework.internal.op.Operation;
import dev.tilework.internal.op.Trimming;
import dev.tilework.internal.runtime.Engine;
import dev.tilework.internal.runtime.Handle;
import dev.tilework.internal.runtime.Lookups;
import dev.tilework.internal.runtime.Transfers;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.stream.Stream;

/** Makes a {@link Batch} of tensors, of Java arrays, or of values and offsets. A null {@code out} asks for a new one. */
final class Collating {
    private Collating() {}

    static Batch ofTensors(List<Tensor> items, Collation collation, Batch out) {
        Tensor[] tensors = Arguments.each("collate", "input", items, new Tensor[0]);
        Handle[] inputs = Ops.handles(tensors);
        Collate collate = new Collate(true, Ops.specs(tensors), optionsOf(collation));
        return run(tensors[0].device(), collate, inputs, out);
    }

    static Batch ofRows(Object[] given, DType dtype, Collation collation, Batch out) {
        // One snapshot, since another thread might be changing the rows.
        Object[] rows = Arguments.given("collate", "the array", given).clone();
        // Reading the lengths in a loop of their own lets the cache misses on the rows overlap.
        int[] lengths = new int[rows.length];
        for (int i = 0; i < rows.length; i++) {
            if (rows[i] == null) {
                throw new IllegalArgumentException("collate: row " + i + " is null");
            }
            lengths[i] = rows[i] instanceof int[] ints ? ints.length : ((long[]) rows[i]).length;
        }
        CollateOptions options = optionsOf(collation);
        int[] starts = options.trims() ? Trimming.trim(rows, lengths, options) : null;
        int longest = 0;
        for (int i = 0; i < rows.length; i++) {
            longest = lengths[i] > lengths[longest] ? i : longest;
        }
        boolean uploads = out != null && out.values().device().isCuda();
        Operation direct = null;
        if (rows.length > 0 && (out == null || uploads || (isPlainNative(out.values()) && isPlainNative(out.mask())))) {
            Spec row = new Spec(dtype.type, new long[] {lengths[longest]}, 0);
            BatchSpec batch = BatchSpec.ofRows(rows.length, row, longest, options);
            direct = JavaRows.of(batch, rows, starts, lengths, row, RaggedWriter.MAX_LENGTH);
        }
        Handle[] inputs = new Handle[direct == null ? rows.length : 0];
        Arrays.setAll(
                inputs,
                i -> part(ArrayCopies.borrow("collate", rows[i], dtype), starts == null ? 0 : starts[i], lengths[i]));
        Operation collate = direct != null ? direct : new Collate(true, specs(inputs), options.untrimmed());
        if (!uploads) {
            return run(Device.cpu(), collate, inputs, out);
        }
        Transfers.runAndUpload(collate, inputs, Ops.handles(out.values(), out.mask()), Device.cpu().engine);
        return out;
    }

    static Batch ofOffsets(Tensor values, Tensor offsets, Collation collation, Batch out) {
        Handle all = Arguments.given("collate", "values", values).handle;
        Handle marks = Arguments.given("collate", "offsets", offsets).handle;
        CollateOptions options = optionsOf(collation);
        options.requireUntrimmed("collate");
        Lookups.requireBeside("collate", "the offsets are", marks, all);
        ElementType type = Lookups.indicesOf("collate", "offsets", marks).type();
        long[] shape = all.spec().shape();
        all.spec().requirePlain("collate");
        if (shape.length == 0 || offsets.rank() != 1 || offsets.size() == 0) {
            throw new IllegalArgumentException(
                    "collate: the values have shape " + Shapes.text(shape) + " and the offsets "
                            + Shapes.text(offsets.shape())
                            + "; the values need an axis, and the offsets must be a vector with one more entry than there are items");
        }
        // Each device checks the offsets as it reads them, so for a fixed length the host need not download them.
        boolean fixed = options.length() > 0;
        boolean known = marks.engine().hasValues();
        long[] read = fixed || !known ? null : checkedOffsets(offsets, type, shape[0]);
        int longest = 0;
        for (int i = 0; read != null && i < read.length - 1; i++) {
            longest = read[i + 1] - read[i] > read[longest + 1] - read[longest] ? i : longest;
        }
        long length = !fixed && !known
                ? Shapes.OPEN
                : read == null || read.length == 1 ? 0 : read[longest + 1] - read[longest];
        BatchSpec batch = BatchSpec.ofRows(
                Shapes.plus(offsets.size(), -1), all.spec().withShape(Shapes.with(shape, 0, length)), longest, options);
        if (!known && !(fixed && batch.padsOnlyLengths())) {
            return run(values.device(), new DataDependent("collate", batch.results()), new Handle[] {all, marks}, out);
        }
        if (!batch.padsOnlyLengths()) {
            return ofParts(values, read == null ? checkedOffsets(offsets, type, shape[0]) : read, options, out);
        }
        try (Handle padded = Lookups.padded(all, marks, batch, false);
                Handle mask = Lookups.padded(all, marks, batch, true)) {
            return run(
                    values.device(),
                    new CopyEach("collate", List.of(padded.spec(), mask.spec())),
                    new Handle[] {padded, mask},
                    out);
        }
    }

    private static long[] checkedOffsets(Tensor offsets, ElementType type, long length) {
        long[] read;
        try (Tensor longs = offsets.as(DType.INT64)) {
            read = longs.toLongArray();
        }
        for (int i = 0; i < read.length; i++) {
            if (read[i] < (i == 0 ? 0 : read[i - 1]) || read[i] > length) {
                throw new IllegalArgumentException(
                        Lookup.Spans.refusal(new Indices(type, Layout.dense(offsets.shape())), i, read[i], length));
            }
        }
        return read;
    }

    /** The general path, for any options: it takes a view of each item, and collates those. */
    private static Batch ofParts(Tensor values, long[] offsets, CollateOptions options, Batch out) {
        Handle[] items = new Handle[offsets.length - 1];
        try {
            Arrays.setAll(items, i -> part(values.handle, offsets[i], offsets[i + 1] - offsets[i]));
            return run(values.device(), new Collate(true, specs(items), options), items, out);
        } finally {
            Stream.of(items).filter(Objects::nonNull).forEach(Handle::close);
        }
    }

    private static Handle part(Handle whole, long from, long length) {
        return whole.with("collate", whole.view().arranged(layout -> layout.narrow(0, from, length)));
    }

    private static Spec[] specs(Handle[] items) {
        return Stream.of(items).map(Handle::spec).toArray(Spec[]::new);
    }

    /** True for contiguous off-heap host memory, which cannot overlap a Java array. */
    private static boolean isPlainNative(Tensor tensor) {
        return tensor.handle.view().isContiguous()
                && tensor.handle.storage().buffer() instanceof HostBuffer host
                && host.isNative();
    }

    private static CollateOptions optionsOf(Collation collation) {
        return Arguments.given("collate", "the collation", collation).options;
    }

    private static Batch run(Device device, Operation collate, Handle[] inputs, Batch out) {
        Engine engine = inputs.length == 0 ? device.engine : inputs[0].engine();
        if (out != null) {
            engine.runInto(collate, inputs, Ops.handles(out.values(), out.mask()));
            return out;
        }
        Handle[] results = engine.run(collate, inputs);
        return new Batch(new Tensor(device, results[0]), new Tensor(device, results[1]));
    }
}
