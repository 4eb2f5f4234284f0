package dev.tilework.conformance;

import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.tilework.Collation;
import dev.tilework.DType;
import dev.tilework.Ops;
import dev.tilework.Padding;
import dev.tilework.Scalar;
import dev.tilework.Tensor;
import java.lang.foreign.MemorySegment;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.DoubleBuffer;
import java.nio.FloatBuffer;
import java.nio.IntBuffer;
import java.nio.LongBuffer;
import java.nio.ShortBuffer;
import java.util.List;
import org.junit.jupiter.api.Test;

/** Buffers and nested arrays, as Java programs hold them. */
public class JavaDataTest extends OnDevice {
    @Test
    void aBufferIsViewedFromItsPositionToItsLimit() {
        for (ByteBuffer bytes : List.of(ByteBuffer.allocate(41), ByteBuffer.allocateDirect(41))) {
            FloatBuffer floats =
                    bytes.position(1).order(ByteOrder.nativeOrder()).asFloatBuffer();
            floats.put(new float[] {9, 1, 2, 3, 4, 9}).limit(5).position(1);
            Tensor view = Tensor.viewOf(floats, 2, 2);
            assertArrayEquals(
                    new float[] {1, 3, 2, 4}, view.to(device).permute(1, 0).toFloatArray());
            view.copyFrom(new float[] {5, 6, 7, 8});
            assertEquals(1, floats.position());
            assertEquals(8, floats.get(4), 0);
            Tensor readOnly = Tensor.viewOf(floats.asReadOnlyBuffer());
            assertArrayEquals(new double[] {8, 7, 6, 5}, readOnly.flip(0).toDoubleArray());
            refused("read-only", () -> readOnly.copyFrom(new float[4]));
            assertArrayEquals(
                    new float[] {9, 5},
                    Tensor.viewOf(bytes.limit(9), DType.FLOAT32).toFloatArray());
        }
        assertArrayEquals(
                new int[] {2},
                Tensor.viewOf(IntBuffer.wrap(new int[] {1, 2}, 1, 1)).toIntArray());
        assertEquals(DType.INT16, Tensor.viewOf(ShortBuffer.allocate(1)).dtype());
        assertEquals(DType.INT64, Tensor.viewOf(LongBuffer.allocate(1)).dtype());
        assertEquals(DType.FLOAT64, Tensor.viewOf(DoubleBuffer.allocate(1)).dtype());
        assertEquals(DType.INT8, Tensor.viewOf(ByteBuffer.allocate(1)).dtype());
    }

    @Test
    void aForeignOrderOrAnotherSizeIsRefused() {
        ByteBuffer one = ByteBuffer.allocate(4).putFloat(1).flip();
        refused("BIG_ENDIAN", () -> Tensor.viewOf(one, DType.FLOAT32));
        refused("BIG_ENDIAN", () -> Tensor.viewOf(one.asFloatBuffer()));
        assertEquals(4, Tensor.viewOf(one, DType.UINT8).size());
        ByteBuffer longer = ByteBuffer.allocate(32).order(ByteOrder.nativeOrder());
        refused("32 bytes", () -> Tensor.viewOf(longer, DType.FLOAT32, 2, 2));
        refused("16 bytes", () -> Tensor.viewOf(longer, DType.FLOAT32, 2, 2));
        refused("flip()", () -> Tensor.viewOf(FloatBuffer.allocate(1).put(1), 1));
    }

    @Test
    void aWrappedArraySaysHowToGetABuffer() {
        Tensor wrapped = Tensor.wrap(MemorySegment.ofArray(new float[2]), DType.FLOAT32, 2);
        assertTrue(assertThrows(IllegalStateException.class, wrapped::asByteBuffer)
                .getMessage()
                .contains("copy()"));
    }

    @Test
    void nestedArraysGoInAndOut() {
        float[][] matrix = {{1, 2, 3}, {4, 5, 6}};
        Tensor floats = Tensor.of(matrix).to(device);
        assertArrayEquals(matrix, floats.toFloatMatrix());
        assertArrayEquals(
                new double[][] {{1, 4}, {2, 5}, {3, 6}}, floats.permute(1, 0).toDoubleMatrix());
        assertArrayEquals(matrix, floats.as(DType.BFLOAT16).toFloatMatrix());
        assertArrayEquals(
                new int[][] {{1}, {2}}, Tensor.of(new int[][] {{1}, {2}}).toIntMatrix());
        assertArrayEquals(
                new long[][] {{1, 2}}, Tensor.of(new long[][] {{1, 2}}).toLongMatrix());
        assertArrayEquals(
                new short[][] {{1, 2}}, Tensor.of(new short[][] {{1, 2}}).toShortMatrix());
        assertArrayEquals(
                new byte[][] {{1, 2}}, Tensor.of(new byte[][] {{1, 2}}).toByteMatrix());
        boolean[][] flags = {{true, false}, {false, true}};
        assertArrayEquals(flags, Tensor.of(flags).to(device).toBooleanMatrix());
        long[][][] cube = {{{1, 2}}, {{3, 4}}, {{5, 6}}};
        assertArrayEquals(new long[] {3, 1, 2}, Tensor.of(cube).shape());
        assertArrayEquals(cube, Tensor.of(cube).to(device).toNested(long[][][].class));
        assertArrayEquals(new long[] {0, 0}, Tensor.of(new double[0][]).shape());
        assertArrayEquals(new float[2][0], Tensor.of(new float[2][0]).toFloatMatrix());
    }

    @Test
    void nestedArraysMustBeRegular() {
        refused("row 1 has length 1, but row 0 has 2", () -> Tensor.of(new int[][] {{1, 2}, {3}}));
        refused("row 1,0 is null", () -> Tensor.of(new int[][][] {{{1}}, {null}}));
        refused("Float[][] is not", () -> Tensor.of(new Float[1][1]));
        refused("needs rank 2", () -> ints(1, 2).toIntMatrix());
        refused("as(DType.FLOAT32)", () -> zeros(DType.INT32, 1, 1).toFloatMatrix());
        refused("complex64", () -> zeros(DType.COMPLEX64, 1, 1).toFloatMatrix());
    }

    @Test
    void batchesTakeTheirStatedSizes() {
        Collation capped = Collation.toLongest().atMost(8).truncateOn(Collation.Side.RIGHT);
        assertEquals(
                5,
                Ops.collate(new int[][] {new int[3], new int[5]}, capped)
                        .values()
                        .shape()[1]);
        assertEquals(
                8,
                Ops.collate(new int[][] {new int[3], new int[20]}, capped)
                        .values()
                        .shape()[1]);
        List<Tensor> items = List.of(zeros(DType.INT8, 3, 2, 5), zeros(DType.INT8, 3, 4, 3));
        assertArrayEquals(
                new long[] {2, 3, 4, 5},
                Ops.padAndStack(items, Collation.toShape(-1, -1, -1)).shape());
        refused("ranks differ", () -> Ops.concat(List.of(zeros(DType.INT8, 3, 2), zeros(DType.INT8, 3)), 0));
    }

    @Test
    void padsAsNumPyDoes() {
        assertArrayEquals(
                new int[] {2, 1, 1, 2, 3, 3, 2},
                Ops.pad(ints(1, 2, 3), Padding.numpy(2, 2).withMode(Padding.Mode.SYMMETRIC))
                        .toIntArray());
        Tensor scale = Tensor.of(new byte[] {127}, DType.FLOAT8_E8M0).to(device);
        assertArrayEquals(
                new byte[] {0, 127},
                Ops.pad(scale, Padding.numpy(1, 0), Scalar.of(0)).toByteArray());
    }
}
