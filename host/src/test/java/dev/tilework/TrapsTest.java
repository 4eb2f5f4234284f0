package dev.tilework;

import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.lang.foreign.MemorySegment;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.function.Executable;

/** Calls that would mislead are refused, with the right call in the message. */
class TrapsTest {
    private static void refused(String pattern, Executable call) {
        String message = assertThrows(IllegalArgumentException.class, call).getMessage();
        assertTrue(message.matches(".*" + pattern + ".*"), message);
    }

    @Test
    void wrapTakesOnlyMemoryOfTheRightSizeAndType() {
        refused("12 bytes.*asSlice\\(0, 8\\)", () -> Tensor.wrap(MemorySegment.ofArray(new int[3]), DType.INT32, 2));
        refused("int\\[].*viewOf", () -> Tensor.wrap(MemorySegment.ofArray(new int[1]), DType.FLOAT32, 1));
        assertArrayEquals(
                new float[] {1},
                Tensor.wrap(MemorySegment.ofArray(new short[] {0x3C00}), DType.FLOAT16, 1)
                        .toFloatArray());
    }

    @Test
    void integersAreNoFloatsBits() {
        refused("int\\[] does not hold float32.*as\\(dtype\\)", () -> Tensor.of(new int[] {1}, DType.FLOAT32));
        refused("long\\[] does not hold float64", () -> Tensor.of(new long[] {1}, DType.FLOAT64));
        refused("long\\[] does not hold complex64", () -> Tensor.of(new long[] {1}, DType.COMPLEX64));
    }

    @Test
    void truncationNeedsALength() {
        int[][] rows = {{1, 2, 3}};
        refused(
                "truncateOn.*atMost",
                () -> Ops.collate(rows, Collation.toLongest().truncateOn(Collation.Side.RIGHT)));
        refused(
                "truncateOn.*atMost",
                () -> Ops.collate(rows, Collation.toMultipleOf(2).truncateOn(Collation.Side.LEFT)));
        refused(
                "truncateOn.*toShape",
                () -> Ops.collate(rows, Collation.toShape(-1).truncateOn(Collation.Side.LEFT)));
    }

    @Test
    void statisticsMustBeFiniteInTheTypeThatUsesThem() {
        Tensor floats = Tensor.viewOf(new float[] {1});
        double[] one = {1};
        for (double bad : new double[] {Double.NaN, Double.NEGATIVE_INFINITY, 1e39}) {
            refused("mean\\[0].*float32", () -> floats.normalized(0, new double[] {bad}, one));
            refused("std\\[0].*float32", () -> floats.normalized(0, one, new double[] {bad}));
            refused("std\\[0].*reciprocal", () -> floats.normalized(0, one, new double[] {1 / bad}));
            refused("must be finite", () -> Ops.ndtri(floats, bad, 1));
            refused("sigma", () -> Ops.ndtri(floats, 0, bad));
        }
        assertArrayEquals(
                new double[] {0x1p200},
                floats.as(DType.FLOAT64)
                        .normalized(0, new double[1], new double[] {0x1p-200})
                        .toDoubleArray());
    }
}
