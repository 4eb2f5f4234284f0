package dev.tilework.conformance;

import dev.tilework.DType;
import dev.tilework.Device;
import dev.tilework.Ops;
import dev.tilework.Scalar;
import dev.tilework.Tensor;
import dev.tilework.conformance.DrawnViews.Drawn;
import java.util.Arrays;
import java.util.List;
import java.util.function.Function;
import java.util.stream.Stream;

/** Draws gathers, one-hot rows and nulls. Their expected values come from index loops. */
final class DrawnLookups {
    private static final List<DType> INDEX_TYPES = List.of(
            DType.INT8,
            DType.UINT8,
            DType.INT16,
            DType.UINT16,
            DType.INT32,
            DType.INT32,
            DType.UINT32,
            DType.INT64,
            DType.INT64,
            DType.UINT64);

    private final Cases cases;

    DrawnLookups(Cases cases) {
        this.cases = cases;
    }

    /** A view that one pass can read. */
    Drawn draw(DType dtype, long[] shape) {
        boolean nulls = shape.length > 0 && cases.oneIn(2);
        Drawn drawn;
        if (nulls && cases.oneIn(2)) {
            drawn = plain(dtype, shape);
        } else if (shape.length > 0 && shape[shape.length - 1] > 0 && dtype != DType.FLOAT8_E8M0 && cases.oneIn(4)) {
            drawn = oneHot(dtype, shape);
        } else {
            drawn = gathered(shape, table -> plain(dtype, table));
        }
        return nulls ? withNulls(drawn) : drawn;
    }

    Drawn plain(DType dtype, long[] shape) {
        Tensor view = cases.sample(dtype, shape, cases.oneIn(2)).view();
        return new Drawn(view, view.copy());
    }

    /** Integers of any dtype that holds them, behind any strides. */
    Tensor integers(long[] values, long... shape) {
        long least = Arrays.stream(values).min().orElse(0);
        long most = Arrays.stream(values).map(Math::abs).max().orElse(0);
        List<DType> types = INDEX_TYPES.stream()
                .filter(type -> most >> (type.bits() - 1) == 0
                        && (least >= 0 || !type.name().startsWith("U")))
                .toList();
        DType type = types.get(cases.random.nextInt(types.size()));
        Tensor indices = cases.target(type, shape).view();
        indices.copyFrom(Ops.cast(Tensor.of(values).reshape(shape), type));
        return indices;
    }

    /** Any of the shape's adjacent dims, or none, are those of the indices. */
    Drawn gathered(long[] shape, Function<long[], Drawn> tables) {
        int axis = cases.random.nextInt(shape.length + 1);
        int end = Math.min(axis + cases.pick(0, 1, 1, 1, 2), shape.length);
        long[] counted = Arrays.copyOfRange(shape, axis, end);
        int length = Math.clamp(
                20_000 / Math.max(Oracle.count(shape) / Math.max(Oracle.count(counted), 1), 1),
                1,
                cases.pick(1, 5, 300));
        Drawn table =
                tables.apply(joined(Arrays.copyOf(shape, axis), length, Arrays.copyOfRange(shape, end, shape.length)));
        long[] indices = cases.random
                .longs(Oracle.count(counted), cases.oneIn(2) ? 0 : -length, length)
                .toArray();
        Oracle rows = oracleOf(table.stepwise());
        Oracle expected = Oracle.generate(shape, rows.size(), index -> {
            long row = Math.floorMod(indices[flat(index, axis, counted)], length);
            return rows.at(joined(Arrays.copyOf(index, axis), row, Arrays.copyOfRange(index, end, index.length)));
        });
        int named = cases.oneIn(2) ? axis : axis - table.view().rank();
        return drawn(table.view().gather(named, integers(indices, counted)), expected);
    }

    private Drawn oneHot(DType dtype, long[] shape) {
        int depth = (int) shape[shape.length - 1];
        long[] counted = Arrays.copyOf(shape, shape.length - 1);
        long[] indices = cases.random.longs(Oracle.count(counted), 0, depth).toArray();
        byte[] one = Tensor.full(Device.cpu(), dtype, Scalar.of(1), 1).toByteArray();
        Oracle expected = Oracle.generate(
                shape,
                one.length,
                index -> indices[flat(index, 0, counted)] == index[counted.length] ? one : new byte[one.length]);
        return drawn(integers(indices, counted).oneHot(depth, dtype), expected);
    }

    Drawn withNulls(Drawn inner) {
        Tensor view = inner.view();
        int first = cases.pick(0, 0, 3, 8, 70);
        byte[] bits = new byte[(int) (first + view.shape()[0] + 7) / 8 + cases.pick(0, 2)];
        cases.random.nextBytes(bits);
        Scalar value = Scalar.of(cases.pick(1, 2));
        byte[] fill = Tensor.full(Device.cpu(), view.dtype(), value, 1).toByteArray();
        Oracle values = oracleOf(inner.stepwise());
        Oracle expected = Oracle.generate(view.shape(), fill.length, index -> {
            int bit = first + (int) index[0];
            return ((bits[bit / 8] >> (bit % 8)) & 1) == 1 ? values.at(index) : fill;
        });
        return drawn(view.withNulls(Tensor.of(bits, DType.UINT8).to(view.device()), first, value), expected);
    }

    static Oracle oracleOf(Tensor tensor) {
        return new Oracle(tensor.shape(), tensor.dtype().bits() / 8, tensor.toByteArray());
    }

    private static Drawn drawn(Tensor view, Oracle expected) {
        return new Drawn(
                view,
                Tensor.of(expected.bytes(), view.dtype())
                        .reshape(expected.shape())
                        .to(view.device()));
    }

    private static int flat(long[] index, int first, long[] shape) {
        long flat = 0;
        for (int axis = 0; axis < shape.length; axis++) {
            flat = flat * shape[axis] + index[first + axis];
        }
        return (int) flat;
    }

    private static long[] joined(long[] before, long middle, long[] after) {
        return Stream.of(before, new long[] {middle}, after)
                .flatMapToLong(Arrays::stream)
                .toArray();
    }
}
