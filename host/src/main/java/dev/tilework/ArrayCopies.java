package dev.tilework;

import static java.lang.foreign.ValueLayout.JAVA_BYTE;

import dev.tilework.internal.backend.HostBuffer;
import dev.tilework.internal.layout.Arguments;
import dev.tilework.internal.layout.Spec;
import dev.tilework.internal.number.ElementType;
import dev.tilework.internal.runtime.Engine;
import dev.tilework.internal.runtime.Handle;
import dev.tilework.internal.runtime.Transfers;
import java.lang.foreign.MemorySegment;
import java.util.function.IntFunction;

/** Makes tensors of Java arrays, and moves elements between the two. */
final class ArrayCopies {
    private static final long MAX_LENGTH = Integer.MAX_VALUE - 8;

    private ArrayCopies() {}

    /** Booleans have no segment view, so they travel as bytes. */
    static byte[] bytesOf(boolean[] values) {
        byte[] bytes = new byte[values.length];
        for (int i = 0; i < bytes.length; i++) {
            bytes[i] = (byte) (values[i] ? 1 : 0);
        }
        return bytes;
    }

    static MemorySegment segmentOf(Object array) {
        if (array instanceof float[] floats) {
            return MemorySegment.ofArray(floats);
        } else if (array instanceof double[] doubles) {
            return MemorySegment.ofArray(doubles);
        } else if (array instanceof long[] longs) {
            return MemorySegment.ofArray(longs);
        } else if (array instanceof int[] ints) {
            return MemorySegment.ofArray(ints);
        } else if (array instanceof short[] shorts) {
            return MemorySegment.ofArray(shorts);
        }
        return MemorySegment.ofArray(array instanceof boolean[] flags ? bytesOf(flags) : (byte[]) array);
    }

    /** A byte[] can hold any dtype, and a short[] also the 16-bit floats that Java lacks. Other arrays hold only their own kind. */
    static boolean holds(Class<?> array, DType dtype) {
        return array == byte[].class
                || switch (dtype) {
                    case BOOL -> array == boolean[].class;
                    case INT16, UINT16, FLOAT16, BFLOAT16, COMPLEX32 -> array == short[].class;
                    case INT32, UINT32 -> array == int[].class;
                    case INT64, UINT64 -> array == long[].class;
                    case FLOAT32, COMPLEX64 -> array == float[].class;
                    case FLOAT64, COMPLEX128 -> array == double[].class;
                    default -> false;
                };
    }

    private static void requireHolds(String op, Class<?> array, DType dtype) {
        if (!holds(array, dtype)) {
            throw new IllegalArgumentException(op + ": a " + array.getSimpleName() + " does not hold " + dtype
                    + " elements; convert the values with as(dtype) or Ops.cast, or use a byte[] for the raw bytes");
        }
    }

    static Tensor tensorOf(Object array, DType dtype, long[] shape) {
        Class<?> kind = Arguments.given("of", "the array", array).getClass();
        requireHolds("of", kind, Arguments.given("of", "the dtype", dtype));
        MemorySegment source = segmentOf(array);
        Handle handle = Device.cpu().engine.allocate(specOf("of", array, source, dtype, shape));
        Transfers.memory(handle).copyFrom(source);
        return new Tensor(Device.cpu(), dtype, handle);
    }

    static Tensor viewOf(Object array, DType dtype, long[] shape) {
        return new Tensor(Device.cpu(), dtype, borrow("viewOf", array, dtype, shape));
    }

    static Handle borrow(String op, Object array, DType dtype, long... shape) {
        MemorySegment memory = segmentOf(Arguments.given(op, "the array", array));
        return Handle.borrow(
                Device.cpu().engine,
                new HostBuffer(memory, null),
                specOf(op, array, memory, Arguments.given(op, "the dtype", dtype), shape));
    }

    /** An empty shape means a vector that fills the memory. */
    static Spec specOf(String op, MemorySegment memory, DType dtype, long[] shape) {
        boolean vector = Arguments.given(op, "the shape", shape).length == 0;
        return Spec.checked(
                op, dtype.type, vector ? new long[] {memory.byteSize() * 8 / dtype.bits()} : shape.clone(), 0);
    }

    private static Spec specOf(String op, Object array, MemorySegment memory, DType dtype, long[] shape) {
        Spec spec = specOf(op, memory, dtype, shape);
        requireSize(op, array, memory, spec);
        return spec;
    }

    private static void requireSize(String op, Object array, MemorySegment memory, Spec spec) {
        if (memory.byteSize() != spec.bytes()) {
            throw new IllegalArgumentException(op + ": the array has " + java.lang.reflect.Array.getLength(array)
                    + " values in " + memory.byteSize() + " bytes, but " + spec + " takes " + spec.bytes() + " bytes");
        }
    }

    static void copy(String op, Tensor tensor, Object array, boolean intoArray) {
        requireHolds(op, Arguments.given(op, "the array", array).getClass(), tensor.dtype());
        MemorySegment memory = segmentOf(array);
        Spec spec = tensor.handle.spec();
        if (!(array instanceof byte[])) {
            spec.requirePlain(op);
        }
        requireSize(op, array, memory, spec);
        Engine host = Device.cpu().engine;
        Handle wrapped = Handle.borrow(host, new HostBuffer(memory, null), spec);
        Transfers.copy(op, intoArray ? tensor.handle : wrapped, intoArray ? wrapped : tensor.handle, host);
        if (intoArray && array instanceof boolean[] flags) {
            for (int i = 0; i < flags.length; i++) {
                flags[i] = memory.get(JAVA_BYTE, i) != 0;
            }
        }
    }

    /** A new array of the tensor's elements, each {@code valueBytes} wide. */
    static <A> A toArray(String op, Tensor tensor, int valueBytes, IntFunction<A> maker) {
        tensor.handle.requireOpen(op);
        requireHolds(op, maker.apply(0).getClass(), tensor.dtype());
        A array = maker.apply(arrayLength(op, tensor.handle.spec().bytes() / valueBytes));
        copy(op, tensor, array, true);
        return array;
    }

    /** As {@link #toArray}, after widening a narrower float type, which is exact. */
    static <A> A toWideArray(String op, Tensor tensor, DType wide, IntFunction<A> maker) {
        if (tensor.dtype().type.kind() != ElementType.NumberKind.FLOAT
                || tensor.dtype().bits() >= wide.bits()) {
            return toArray(op, tensor, wide.bits() / 8, maker);
        }
        tensor.handle.spec().requirePlain(op);

        try (Tensor widened = tensor.as(wide)) {
            return toArray(op, widened, wide.bits() / 8, maker);
        }
    }

    static int arrayLength(String op, long length) {
        if (length > MAX_LENGTH) {
            throw new IllegalArgumentException(
                    op + ": " + length + " values do not fit a Java array; read slices, or use segment()");
        }
        return (int) length;
    }
}
