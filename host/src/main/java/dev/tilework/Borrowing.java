package dev.tilework;

import dev.tilework.internal.backend.HostBuffer;
import dev.tilework.internal.layout.Arguments;
import dev.tilework.internal.layout.Spec;
import dev.tilework.internal.runtime.Handle;
import java.lang.foreign.MemorySegment;
import java.nio.Buffer;
import java.nio.ByteOrder;
import java.util.function.Function;

/** Makes tensors of the user's buffers and segments.  */
final class Borrowing {

    private Borrowing() {}

    static <B extends Buffer> Tensor viewOf(B buffer, Function<B, ByteOrder> order, DType dtype, long[] shape) {
        Arguments.given("viewOf", "the buffer", buffer);
        if (isForeign(order.apply(buffer), Arguments.given("viewOf", "the dtype", dtype))) {
            throw new IllegalArgumentException(
                    "viewOf: the buffer's byte order is " + order.apply(buffer)
                            + ", but tensors have the machine's, " + ByteOrder.nativeOrder()
                            + "; call order(ByteOrder.nativeOrder()) on the ByteBuffer before you fill it, or copy its values to an array");
        }
        MemorySegment memory = MemorySegment.ofBuffer(buffer);
        Spec spec = ArrayCopies.specOf("viewOf", memory, dtype, shape);
        if (memory.byteSize() != spec.bytes()) {
            throw new IllegalArgumentException("viewOf: the buffer has " + memory.byteSize()
                    + " bytes from its position to its limit, but " + spec + " takes " + spec.bytes() + " bytes"
                    + (buffer.position() > 0 ? "; if you have just filled it, call flip()" : ""));
        }
        return borrowed(memory, dtype, spec);
    }

    static Tensor wrap(MemorySegment memory, DType dtype, Spec spec) {
        long size = Arguments.given("wrap", "the memory", memory).byteSize();
        if (size != spec.bytes()) {
            throw new IllegalArgumentException("wrap: the memory has " + size + " bytes, but " + spec + " takes "
                    + spec.bytes() + "; check the shape"
                    + (size > spec.bytes() ? ", or wrap memory.asSlice(0, " + spec.bytes() + ")" : ""));
        }
        Object array = memory.heapBase().orElse(null);
        if (array != null && !ArrayCopies.holds(array.getClass(), dtype)) {
            throw new IllegalArgumentException(
                    "wrap: a " + array.getClass().getSimpleName() + " does not hold " + dtype
                            + " elements; Tensor.viewOf(array).as(dtype) converts its values, and a byte[] may hold any dtype's bits");
        }
        return borrowed(memory, dtype, spec);
    }

    private static boolean isForeign(ByteOrder order, DType dtype) {
        return dtype.bits() > 8 && !order.equals(ByteOrder.nativeOrder());
    }

    private static Tensor borrowed(MemorySegment memory, DType dtype, Spec spec) {
        return new Tensor(Device.cpu(), dtype, Handle.borrow(Device.cpu().engine, new HostBuffer(memory, null), spec));
    }
}
