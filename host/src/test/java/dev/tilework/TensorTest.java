package dev.tilework;

import static java.lang.foreign.ValueLayout.JAVA_INT;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertInstanceOf;
import static org.junit.jupiter.api.Assertions.assertSame;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.tilework.conformance.OnDevice;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

@Tag("lifetimes")
class TensorTest extends OnDevice {

    @Test
    void arraysComeBackAsTheyWent() {
        assertArrayEquals(
                new boolean[] {true, false},
                Tensor.of(new boolean[] {true, false}).toBooleanArray());
        assertArrayEquals(
                new long[] {4}, Tensor.of(new byte[2], DType.FLOAT4_E2M1).shape());
        assertArrayEquals(
                new float[] {1}, Tensor.of(new short[] {0x3F80}, DType.BFLOAT16).toFloatArray());
        assertArrayEquals(
                new long[] {1}, Tensor.of(new float[2], DType.COMPLEX64).shape());
        Tensor x = Tensor.of(new double[] {1, 2, 3, 4}, 2, 2);
        x.permute(1, 0).copyFrom(new double[] {5, 6, 7, 8});
        double[] refilled = new double[4];
        x.copyTo(refilled);
        assertArrayEquals(new double[] {5, 7, 6, 8}, refilled);
        refused("3 values", () -> Tensor.of(new int[3], 2, 2));
        refused("does not hold float64", x::toIntArray);
        refused("does not hold int32", () -> Tensor.of(new float[1], DType.INT32));
        refused("do not fit a Java array", () -> x.broadcastTo(1L << 30, 2, 2).toDoubleArray());
        assertEquals(22, DType.values().length);
    }

    @Test
    void viewsFollowNumPyButNeverClamp() {
        Tensor x = ints(0, 1, 2, 3, 4, 5);
        assertArrayEquals(new int[] {3, 4}, x.slice(-1, -3, -1).toIntArray());
        assertArrayEquals(new int[] {5, 3, 1}, x.slice(0, -1, -7, -2).toIntArray());
        assertArrayEquals(new int[0], x.slice(0, 4, 2).toIntArray());
        assertArrayEquals(new int[] {0}, x.slice(0, 0, 6, Long.MAX_VALUE).toIntArray());
        assertArrayEquals(new long[] {1, 3}, x.reshape(-1, 3).permute(-1, 0).strides());
        assertArrayEquals(
                new int[] {0, 3, 1, 4, 2, 5},
                x.reshape(2, 3).permute(1, 0).reshape(6).toIntArray());
        assertArrayEquals(new long[] {0, 1}, x.broadcastTo(2, 6).strides());
        assertArrayEquals(
                new int[] {1, 4}, Ops.unstack(x.reshape(2, 3), -1).get(1).toIntArray());
        Ops.split(x, 0, 1, 0, 5).getFirst().copyFrom(new int[] {9});
        assertEquals(9, x.toIntArray()[0]);
        refused("index 7 is out of range", () -> x.slice(0, 0, 7));
        refused("step", () -> x.slice(0, 0, 1, 0));
        refused("each axis", () -> x.reshape(2, 3).permute(0, 0));
        refused("does not broadcast", () -> x.broadcastTo(5));
        refused("do not make [4, -1]", () -> x.reshape(4, -1));
    }

    @Test
    void printsLikeNumPy() {
        assertEquals(
                "tensor([[1, 2],\n        [3, 4]], shape=[2, 2], dtype=int32, device=cpu)",
                ints(1, 2, 3, 4).reshape(2, 2).toString());
        assertTrue(ints(IntStream.range(0, 2000).toArray())
                .toString()
                .startsWith("tensor([0, 1, 2, ..., 1997, 1998, 1999]"));
        assertTrue(Tensor.full(device, DType.COMPLEX64, Scalar.ofComplex(1, Double.NEGATIVE_INFINITY))
                .toString()
                .startsWith("tensor(1.0-infj,"));
        assertTrue(Tensor.of(new byte[] {(byte) 0xF1}, DType.FLOAT4_E2M1)
                .toString()
                .startsWith("tensor([0.5, -6.0]"));
        Tensor closed = ints(1);
        closed.close();
        assertTrue(closed.toString().startsWith("tensor(closed"));
    }

    @Test
    void aSegmentDiesBeforeItsMemoryIsReused() {
        for (int size : new int[] {4, 3 << 20}) {
            Tensor owner = zeros(DType.INT32, size);
            Tensor view = owner.slice(0, 1, 2);
            MemorySegment segment = owner.segment();
            ByteBuffer buffer = view.asByteBuffer();
            owner.close();
            buffer.putInt(0, 7);
            assertEquals(7, segment.getAtIndex(JAVA_INT, 1));
            Tensor borrower = Tensor.wrap(segment, DType.INT32, size);
            view.close();
            Tensor.full(device, DType.INT32, Scalar.of(8), size);
            assertThrows(IllegalStateException.class, () -> segment.get(JAVA_INT, 0));
            assertThrows(IllegalStateException.class, () -> buffer.getInt(0));
            assertThrows(IllegalStateException.class, borrower::toIntArray);
        }
    }

    @Test
    void wrappedMemoryIsBorrowed() {
        ByteBuffer buffer = ByteBuffer.allocateDirect(12)
                .order(ByteOrder.nativeOrder())
                .putInt(4, 3)
                .position(4);
        Tensor wrapped = Tensor.viewOf(buffer, DType.INT32, 2);
        assertArrayEquals(new int[] {3, 0}, wrapped.toIntArray());
        refused(
                "read-only",
                () -> Tensor.viewOf(buffer.asIntBuffer().asReadOnlyBuffer()).copyFrom(new int[2]));
        refused(
                "overlaps",
                () -> Ops.concat(List.of(Tensor.viewOf(buffer.asIntBuffer().asReadOnlyBuffer())), 0, wrapped));
        refused("8 bytes", () -> Tensor.viewOf(buffer, DType.INT32, 3));
        Ops.concat(List.of(ints(5, 6)), 0, wrapped).close();
        assertEquals(6, buffer.getInt(8));
    }

    @Test
    void confinedMemoryWorksAtSizesThatWouldUseThreads() {
        try (Arena arena = Arena.ofConfined()) {
            Tensor confined = Tensor.wrap(arena.allocate(16 << 20).fill((byte) 3), DType.INT8, 4 << 20, 4);
            assertEquals(3, Ops.concat(List.of(confined, confined), 1).toByteArray()[(32 << 20) - 1]);
            Throwable elsewhere = CompletableFuture.runAsync(() -> Ops.flatten(confined))
                    .handle((_, e) -> e.getCause())
                    .join();
            assertTrue(elsewhere instanceof IllegalStateException
                    && elsewhere.getMessage().contains("confined"));
        }
    }

    @Test
    void scopesNestAndKeep() {
        Tensor kept;
        try (TensorScope _ = TensorScope.open()) {
            Tensor dropped;
            try (TensorScope inner = TensorScope.open()) {
                dropped = ints(1);
                kept = inner.keep(Ops.concat(List.of(dropped), 0));
                assertInstanceOf(
                        IllegalStateException.class,
                        CompletableFuture.runAsync(inner::close)
                                .handle((_, e) -> e.getCause())
                                .join());
            }
            assertTrue(dropped.isClosed());
            assertArrayEquals(new int[] {1}, kept.toIntArray());
        }
        assertTrue(kept.isClosed());
    }

    @Test
    void withoutTheBindingsTheCpuSaysWhy() {
        assertSame(Device.cpu(), Device.named(" CPU "));
        assertEquals(0, Device.cudaCount());
        assertTrue(assertThrows(DeviceException.class, () -> Device.named("cuda"))
                .getMessage()
                .contains("tilework-bindings"));
        refused("use auto, cpu, cuda or cuda:N", () -> Device.named("gpu"));
    }
}
