package dev.tilework.internal.runtime;

import static java.lang.Math.ceilDiv;

import dev.tilework.internal.layout.Layout;
import dev.tilework.internal.layout.Shapes;
import dev.tilework.internal.layout.Spec;
import dev.tilework.internal.move.Indexing;
import dev.tilework.internal.move.Indices;
import dev.tilework.internal.move.View;
import dev.tilework.internal.number.Constant;
import dev.tilework.internal.number.ElementType;
import dev.tilework.internal.number.Fill;
import dev.tilework.internal.number.FloatFormat;
import dev.tilework.internal.op.BatchSpec;
import dev.tilework.internal.op.Conversions;

/**
 * Makes the views whose elements are chosen by indices or a bitmap. Each op that reads one first stores any table that is itself derived,
 * and any indices or bitmap that are converted.
 */
public final class Lookups {
    private Lookups() {}

    public static Handle gather(Handle table, int axis, Handle indices) {
        String op = "gather";
        Spec spec = table.spec();
        spec.requirePlain(op);
        int at = Shapes.axis(op, axis, spec.rank(), spec.shape());
        requireBeside(op, "the indices are", indices, table);
        Indices all = indicesOf(op, "indices", indices);
        Shapes.countResult(op, Shapes.spliced(spec.shape(), at, indices.spec().shape()));
        return derived(op, readable(table).gathered(at, all), table, indices);
    }

    public static Handle oneHot(Handle indices, int depth, ElementType type) {
        String op = "oneHot";
        Indices all = indicesOf(op, "indices", indices);
        if (depth < 1) {
            throw new IllegalArgumentException(op + ": the depth is " + depth + "; it must be positive");
        }
        if (type.format() == FloatFormat.E8M0) {
            throw new IllegalArgumentException(op + ": " + type + " has no zero; use another dtype");
        }
        Shapes.countResult(
                op, Shapes.inserted(indices.spec().shape(), indices.spec().rank(), depth));
        ElementType made = type.bits() < Byte.SIZE ? ElementType.FLOAT32 : type;
        View view = View.oneHot(all, depth, made, Constant.ONE.fill(op, made));
        return derived(op, view.then(Conversions.cast(op, view.spec(), type), -1), indices, indices);
    }

    public static Handle withNulls(Handle values, Handle bitmap, long firstBit, Constant value) {
        String op = "withNulls";
        Spec spec = values.spec();
        spec.requirePlain(op);
        long length = spec.shape()[Shapes.axis(op, 0, spec.rank(), spec.shape())];
        requireBeside(op, "the bitmap is", bitmap, values);
        Spec bits = bitmap.spec();
        if (bits.rank() != 1 || !isInteger(bits.type()) || bits.type().bits() != Byte.SIZE) {
            throw new IllegalArgumentException(
                    op + ": the bitmap is " + bits + "; it must be a vector of uint8, with eight bits in each element");
        }
        if (firstBit < 0
                || (bits.shape()[0] != Shapes.OPEN && firstBit > Byte.SIZE * bits.shape()[0] - Math.max(length, 0))) {
            throw new IllegalArgumentException(op + ": axis 0 of shape " + Shapes.text(spec.shape()) + " needs "
                    + length + " bits from bit " + firstBit + " on, but the bitmap has " + Byte.SIZE * bits.shape()[0]);
        }
        Fill fill = value.fill(op, spec.type());
        Indexing own = values.view().indexing();
        boolean joins = own != null && own.gaps() == null;
        View view = (joins ? values.view() : readable(values)).withNulls(firstBit % Byte.SIZE, fill);
        // From the first byte that is needed, so that slices of one bitmap share their plans.
        long first = firstBit / Byte.SIZE;
        long end = ceilDiv(firstBit + Math.max(length, 0), Byte.SIZE);
        try (Handle bytes = bitmap.with(op, bitmap.view().arranged(all -> all.narrow(0, first, end - first)));
                Handle held = values.with(op, values.view())) {
            return joins
                    ? derived(op, view, held.sources()[0], held.sources()[1], bytes)
                    : derived(op, view, held, bytes);
        }
    }

    /** The values of a batch whose items lie between offsets, or its mask. The batch must pad axis 0 alone, with one fill. */
    public static Handle padded(Handle values, Handle offsets, BatchSpec batch, boolean mask) {
        String op = "collate";
        Indices all = indicesOf(op, "offsets", offsets);
        if (mask) {
            Spec each = new Spec(batch.maskType(), new long[] {values.spec().shape()[0]}, 0);
            View view = View.dense(each).padded(all, batch.fit(), batch.truncates(), batch.present(), Fill.ZERO);
            return derived(op, view, offsets, offsets);
        }
        try (Handle cast = values.converted(op, Conversions.cast(op, values.spec(), batch.type()))) {
            View view = readable(cast).padded(all, batch.fit(), batch.truncates(), null, batch.fill());
            return derived(op, view, cast, offsets);
        }
    }

    /** Stores any source that is nested too deeply. The view stays valid, since it was built with dense strides for derived sources. */
    private static Handle derived(String op, View view, Handle... sources) {
        for (int i = 0; i < sources.length; i++) {
            if (sources[i].depth() >= Handle.MAX_DEPTH) {
                try (Handle stored = sources[i].dense(op)) {
                    Handle[] shallower = sources.clone();
                    shallower[i] = stored;
                    return derived(op, view, shallower);
                }
            }
        }
        return Handle.derived(op, view, sources);
    }

    /** Whether an op must store one of an indexed view's sources before it can read it. */
    static boolean needsStoring(Indexing indexing, int number, Handle source) {
        if (number == 0) {
            return source.view().isDerived()
                    && (indexing.lookup() == null || indexing.lookup().one() == null);
        }
        boolean isIndices = number == 1 && indexing.lookup() != null;
        return isIndices ? source.view().isConverted() : !source.view().isContiguous();
    }

    private static View readable(Handle table) {
        return table.view().isDerived() ? View.dense(table.spec()) : table.view();
    }

    public static Indices indicesOf(String op, String role, Handle indices) {
        Spec spec = indices.spec();
        spec.requirePlain(op);
        if (!isInteger(spec.type())) {
            throw new IllegalArgumentException(op + ": the " + role + " have dtype " + spec.type()
                    + "; they must be integers, so convert first, as with as(DType.INT64)");
        }
        Layout layout = indices.view().isConverted() ? spec.denseLayout() : indices.layout();
        return new Indices(spec.type(), new Layout(layout.shape(), layout.strides(), 0));
    }

    private static boolean isInteger(ElementType type) {
        return type.kind() == ElementType.NumberKind.SIGNED || type.kind() == ElementType.NumberKind.UNSIGNED;
    }

    public static void requireBeside(String op, String subject, Handle other, Handle values) {
        if (other.engine() != values.engine()) {
            throw new IllegalArgumentException(op + ": " + subject + " on "
                    + other.engine().backend().name()
                    + ", but the values are on " + values.engine().backend().name()
                    + "; ops never move tensors, so call to(device) first");
        }
    }
}
