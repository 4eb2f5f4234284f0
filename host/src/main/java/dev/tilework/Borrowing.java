package dev.tilework;

import dev.tilework.internal.backend.HostBuffer;
import dev.tilework.internal.jvm.Warnings;
import dev.tilework.internal.layout.Arguments;
import dev.tilework.internal.layout.Spec;
import dev.tilework.internal.runtime.Handle;
import java.lang.foreign.MemorySegment;
import java.nio.Buffer;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.function.Function;

/** Makes tensors of the user's buffers and segments. What {@code viewOf} refuses, {@code wrap} takes with a warning. */
final class Borrowing {
    private static final Warnings.Once FOREIGN_ORDER = new Warnings.Once();
    private static final Warnings.Once LONGER_MEMORY = new Warnings.Once();
    private static final Warnings.Once OTHER_ELEMENTS = new Warnings.Once();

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

    static Tensor wrap(ByteBuffer buffer, DType dtype, Spec spec) {
        Tensor tensor = wrap(MemorySegment.ofBuffer(Arguments.given("wrap", "the buffer", buffer)), dtype, spec);
        if (isForeign(buffer.order(), dtype)) {
            FOREIGN_ORDER.log(() -> "wrap: the buffer's byte order is " + buffer.order() + ", but its " + dtype
                    + " elements are read as " + ByteOrder.nativeOrder() + "; Tensor.viewOf checks the order");
        }
        return tensor;
    }

    static Tensor wrap(MemorySegment memory, DType dtype, Spec spec) {
        long size = Arguments.given("wrap", "the memory", memory).byteSize();
        if (size < spec.bytes() || (spec.rank() == 0 && size > spec.bytes())) {
            throw new IllegalArgumentException(sizes(size, spec) + "; check the shape");
        }
        if (size > spec.bytes()) {
            LONGER_MEMORY.log(() -> sizes(size, spec) + ", and the rest is ignored; Tensor.viewOf checks the size");
        }
        Object array = memory.heapBase().orElse(null);
        if (array != null && !ArrayCopies.holds(array.getClass(), dtype)) {
            OTHER_ELEMENTS.log(
                    () -> "wrap: the bits of this " + array.getClass().getSimpleName() + " are read as " + dtype
                            + ", with no conversion; Tensor.viewOf(array).as(dtype) converts the values");
        }
        return borrowed(memory.asSlice(0, spec.bytes()), dtype, spec);
    }

    private static String sizes(long size, Spec spec) {
        return "wrap: the memory has " + size + " bytes, but " + spec + " takes " + spec.bytes();
    }

    private static boolean isForeign(ByteOrder order, DType dtype) {
        return dtype.bits() > 8 && !order.equals(ByteOrder.nativeOrder());
    }

    private static Tensor borrowed(MemorySegment memory, DType dtype, Spec spec) {
        return new Tensor(Device.cpu(), dtype, Handle.borrow(Device.cpu().engine, new HostBuffer(memory, null), spec));
    }
}
