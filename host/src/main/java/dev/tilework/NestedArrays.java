package dev.tilework;

import static java.lang.foreign.ValueLayout.JAVA_BYTE;

import dev.tilework.internal.layout.Arguments;
import dev.tilework.internal.layout.Shapes;
import dev.tilework.internal.layout.Spec;
import dev.tilework.internal.number.ElementType;
import dev.tilework.internal.runtime.Handle;
import dev.tilework.internal.runtime.Transfers;
import java.lang.foreign.MemorySegment;
import java.lang.reflect.Array;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;

/** Copies between tensors and arrays of arrays, a row at a time. */
final class NestedArrays {
    private static final Map<Class<?>, DType> DTYPES = Map.of(
            boolean.class, DType.BOOL,
            byte.class, DType.INT8,
            short.class, DType.INT16,
            int.class, DType.INT32,
            long.class, DType.INT64,
            float.class, DType.FLOAT32,
            double.class, DType.FLOAT64);

    /** An array type: how deep it is, and what it holds at the bottom. */
    private record Nesting(int rank, Class<?> element, DType dtype) {
        static Nesting of(String op, Class<?> type) {
            int rank = 0;
            Class<?> element = type;
            for (; element.isArray(); element = element.componentType()) {
                rank++;
            }
            if (rank == 0 || !DTYPES.containsKey(element)) {
                throw new IllegalArgumentException(op + ": " + type.getSimpleName()
                        + " is not an array of boolean, byte, short, int, long, float or double");
            }
            return new Nesting(rank, element, DTYPES.get(element));
        }
    }

    private NestedArrays() {}

    static Tensor tensorOf(Object[] nested) {
        Nesting nesting =
                Nesting.of("of", Arguments.given("of", "the array", nested).getClass());
        long[] shape = new long[nesting.rank()];
        List<Object> rows = rows(nested, shape);
        Handle handle = Device.cpu().engine.allocate(Spec.checked("of", nesting.dtype().type, shape, 0));
        MemorySegment memory = Transfers.memory(handle);
        long at = 0;
        for (Object row : rows) {
            MemorySegment source = ArrayCopies.segmentOf(row);
            MemorySegment.copy(source, 0, memory, at, source.byteSize());
            at += source.byteSize();
        }
        return new Tensor(Device.cpu(), nesting.dtype(), handle);
    }

    /** The innermost arrays, in order. It finds the shape on the way, and requires that nothing is ragged. */
    private static List<Object> rows(Object nested, long[] shape) {
        List<Object> level = List.of(nested);
        for (int depth = 0; depth < shape.length; depth++) {
            List<Object> inner = new ArrayList<>();
            for (int i = 0; i < level.size(); i++) {
                Object array = level.get(i);
                if (array == null) {
                    throw new IllegalArgumentException("of: row " + position(i, shape, depth) + " is null");
                }
                int length = Array.getLength(array);
                if (i > 0 && length != shape[depth]) {
                    throw new IllegalArgumentException("of: row " + position(i, shape, depth) + " has length " + length
                            + ", but row " + position(0, shape, depth) + " has " + shape[depth]
                            + "; Ops.collate pads rows of different lengths");
                }
                shape[depth] = length;
                if (array instanceof Object[] arrays) {
                    inner.addAll(Arrays.asList(arrays));
                }
            }
            level = depth < shape.length - 1 ? inner : level;
        }
        return level;
    }

    private static String position(long index, long[] shape, int depth) {
        return depth <= 1
                ? Long.toString(index)
                : position(index / shape[depth - 1], shape, depth - 1) + "," + index % shape[depth - 1];
    }

    static <A> A toNested(String op, Tensor tensor, Class<A> type) {
        Nesting nesting = Nesting.of(op, Arguments.given(op, "the type", type));
        tensor.handle.requireOpen(op);
        tensor.handle.spec().requirePlain(op);
        long[] shape = tensor.shape();
        if (shape.length != nesting.rank()) {
            throw new IllegalArgumentException(op + ": a " + type.getSimpleName() + " needs rank " + nesting.rank()
                    + ", but the shape is " + Shapes.text(shape) + "; reshape first");
        }
        DType dtype = readAs(op, tensor.dtype(), nesting);
        int[] lengths = Arrays.stream(shape)
                .mapToInt(length -> ArrayCopies.arrayLength(op, length))
                .toArray();
        try (Tensor host = tensor.to(Device.cpu());
                Tensor widened = dtype == host.dtype() ? host.to(Device.cpu()) : host.as(dtype);
                Tensor dense = widened.contiguous()) {
            Object nested = Array.newInstance(nesting.element(), lengths);
            MemorySegment memory = Transfers.memory(dense.handle);
            long at = 0;
            for (Object row : rows(nested, new long[shape.length])) {
                MemorySegment target = ArrayCopies.segmentOf(row);
                MemorySegment.copy(memory, at, target, 0, target.byteSize());
                at += target.byteSize();
                if (row instanceof boolean[] flags) {
                    for (int i = 0; i < flags.length; i++) {
                        flags[i] = target.get(JAVA_BYTE, i) != 0;
                    }
                }
            }
            return type.cast(nested);
        }
    }

    /**
     * The dtype to read the tensor as. Floats are widened, which is exact. Any other dtype must have the width and kind of the
     * array's values.
     */
    private static DType readAs(String op, DType own, Nesting nesting) {
        DType wanted = nesting.dtype();
        if (own.type.kind() == ElementType.NumberKind.FLOAT
                && wanted.type.kind() == ElementType.NumberKind.FLOAT
                && own.bits() <= wanted.bits()) {
            return wanted;
        }
        if (own.bits() != wanted.bits() || !ArrayCopies.holds(nesting.element().arrayType(), own)) {
            throw new IllegalArgumentException(op + ": rows of " + nesting.element() + " do not hold " + own
                    + " elements; convert with as(DType." + wanted.name() + ")");
        }
        return own;
    }
}
