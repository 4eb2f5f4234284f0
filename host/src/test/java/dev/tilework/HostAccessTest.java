package dev.tilework;

import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.nio.BufferOverflowException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** Java arrays going in with no copy, and buffers coming out. */
class HostAccessTest {
    private static void assertSays(Class<? extends RuntimeException> type, String part, Runnable call) {
        String message = assertThrows(type, call::run).getMessage();
        assertTrue(message.contains(part), message);
    }

    @Test
    void aViewOfAnArraySharesItAndHoldsNothing() {
        float[] values = {1, 2, 3, 4};
        long live = Device.cpu().memory().liveBytes();
        Tensor view = Tensor.viewOf(values, 2, 2);
        assertEquals(live, Device.cpu().memory().liveBytes());
        values[0] = 9;
        view.select(0, 1).copyFrom(new float[] {7, 8});
        assertArrayEquals(new float[] {9, 2, 7, 8}, view.toFloatArray());
        assertArrayEquals(new float[] {9, 2, 7, 8}, values);
        assertArrayEquals(
                new long[] {3}, Tensor.viewOf(new byte[6], DType.FLOAT16).shape());
        assertEquals(
                List.of(DType.INT8, DType.INT16, DType.INT32, DType.INT64, DType.FLOAT64),
                Stream.of(
                                Tensor.viewOf(new byte[1]),
                                Tensor.viewOf(new short[1]),
                                Tensor.viewOf(new int[1]),
                                Tensor.viewOf(new long[1]),
                                Tensor.viewOf(new double[1]))
                        .map(Tensor::dtype)
                        .toList());
    }

    @Test
    void aViewOfAnArrayMustFitExactly() {
        assertSays(
                IllegalArgumentException.class,
                "32 bytes, but float32 [2, 2] takes 16",
                () -> Tensor.viewOf(new byte[32], DType.FLOAT32, 2, 2));
        assertSays(IllegalArgumentException.class, "7 bytes", () -> Tensor.viewOf(new byte[7], DType.INT32));
        assertSays(IllegalArgumentException.class, "viewOf: the array is null", () -> Tensor.viewOf((int[]) null));
        int[] shared = new int[4];
        assertSays(
                IllegalArgumentException.class,
                "overlaps",
                () -> Tensor.viewOf(shared).copyFrom(Tensor.viewOf(shared).flip(0)));
    }

    @Test
    void aLeaseOutlivesItsTensorAndItsScope() {
        long live = Device.cpu().memory().liveBytes();
        Tensor.Lease lease;
        try (TensorScope _ = TensorScope.open()) {
            lease = Tensor.of(new int[] {1, 2, 3}).slice(0, 1, 3).lease();
        }
        Tensor.of(new int[] {7, 7, 7}).close();
        ByteBuffer buffer = lease.buffer();
        assertTrue(buffer.isDirect() && !buffer.isReadOnly());
        assertEquals(ByteOrder.nativeOrder(), buffer.order());
        assertEquals(List.of(8, 2, 3), List.of(buffer.capacity(), buffer.getInt(0), buffer.getInt(4)));
        lease.close();
        lease.close();
        assertEquals(live, Device.cpu().memory().liveBytes());
        assertSays(IllegalStateException.class, "the lease is closed", lease::buffer);
        assertThrows(IndexOutOfBoundsException.class, () -> buffer.putInt(0, 9));
        assertThrows(BufferOverflowException.class, () -> buffer.putInt(9));
    }

    @Test
    void aScopeClosesTheBuffersThatItGave() {
        long live = Device.cpu().memory().liveBytes();
        ByteBuffer buffer;
        Tensor borrower;
        TensorScope scope = TensorScope.open();
        try (scope) {
            Tensor tensor = Tensor.of(new int[] {1, 2});
            buffer = scope.buffer(tensor);
            tensor.close();
            borrower = Tensor.viewOf(buffer.asIntBuffer().position(1));
            assertArrayEquals(new int[] {2}, borrower.toIntArray());
        }
        assertEquals(live, Device.cpu().memory().liveBytes());
        assertThrows(IndexOutOfBoundsException.class, () -> buffer.getInt(0));
        assertSays(IllegalStateException.class, "has been given back", borrower::toIntArray);
        assertSays(IllegalStateException.class, "the scope is closed", () -> scope.buffer(borrower));
    }

    @Test
    void aScopeLeavesViewsOfArraysAloneAndOwnsUpToTheRest() {
        Tensor constant;
        Tensor owned;
        try (TensorScope _ = TensorScope.open()) {
            constant = Tensor.viewOf(new float[] {1, 3}, 1, 2).resized(Resize.to(1, 1), Resize.Filter.OPENCV_LINEAR);
            owned = constant.copy();
        }
        assertArrayEquals(new float[] {2}, constant.toFloatArray());
        assertSays(IllegalStateException.class, "a TensorScope closed it", owned::toFloatArray);
        assertSays(
                IllegalStateException.class, "a TensorScope closed it", () -> Ops.concat(List.of(constant, owned), 0));
    }

    @Test
    void aLeaseOfReadOnlyMemoryIsReadOnly() {
        try (Tensor.Lease lease =
                Tensor.viewOf(ByteBuffer.allocateDirect(4).asReadOnlyBuffer()).lease()) {
            assertTrue(lease.buffer().isReadOnly());
        }
    }

    @Test
    void whatHasNoBufferSaysWhatToCall() {
        assertSays(IllegalStateException.class, "call copy()", Tensor.viewOf(new byte[2])::lease);
        assertSays(IllegalStateException.class, "call copy()", Tensor.viewOf(new float[2])::asByteBuffer);
        Tensor square = Tensor.of(new int[4], 2, 2);
        try (Tensor turned = square.permute(1, 0)) {
            assertSays(IllegalStateException.class, "call contiguous()", turned::lease);
        }
        square.close();
        assertSays(IllegalStateException.class, "closed", square::lease);
    }
}
