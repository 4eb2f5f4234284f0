package dev.tilework.conformance;

import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.tilework.DType;
import dev.tilework.Device;
import dev.tilework.DeviceException;
import dev.tilework.Ops;
import dev.tilework.Padding;
import dev.tilework.Tensor;
import org.junit.jupiter.api.Test;

class MatmulTest extends OnDevice {
    /** Without cuBLAS the test is that only this op fails, and says what to install. */
    @Test
    void matchesTheTripleLoopAtAnyStrides() {
        try {
            Ops.matmul(zeros(DType.FLOAT32, 1, 1), zeros(DType.FLOAT32, 1, 1));
        } catch (DeviceException missing) {
            assertFalse(Boolean.getBoolean("tilework.test.hasCublas"), missing.getMessage());
            assertTrue(
                    missing.getMessage().matches(".*install libcublas.*|.*cublasCreate failed.*"),
                    missing.getMessage());
            assertArrayEquals(
                    new int[] {1, 0},
                    Ops.pad(ints(1), Padding.lastAxisFirst(0, 1)).toIntArray());
            return;
        }
        Cases.forSeeds(device, 60, cases -> {
            DType dtype = cases.oneIn(2) ? DType.FLOAT32 : DType.FLOAT64;
            int rows = cases.pick(0, 1, 3, 20, 260);
            int depth = cases.pick(0, 1, 7, rows > 20 ? 2 : 300);
            int columns = cases.pick(1, 2, 9, 257);
            // Small integers make every sum exact, in any order.
            int[] a = cases.random.ints((long) rows * depth, -9, 10).toArray();
            int[] b = cases.random.ints((long) depth * columns, -9, 10).toArray();
            int[] expected = new int[rows * columns];
            for (int i = 0; i < expected.length; i++) {
                for (int k = 0; k < depth; k++) {
                    expected[i] += a[i / columns * depth + k] * b[k * columns + i % columns];
                }
            }
            Tensor left = Ops.cast(
                    ints(a).reshape(rows, depth),
                    dtype,
                    cases.target(dtype, new long[] {rows, depth}).view());
            Tensor right = Ops.cast(
                    ints(b).reshape(depth, columns),
                    dtype,
                    cases.target(dtype, new long[] {depth, columns}).view());
            Tensor product = cases.oneIn(2)
                    ? Ops.matmul(left, right)
                    : Ops.matmul(
                            left,
                            right,
                            cases.target(dtype, new long[] {rows, columns}).view());
            assertArrayEquals(expected, Ops.cast(product, DType.INT32).toIntArray());
        });
    }

    @Test
    void badShapesAreRefused() {
        Tensor square = zeros(DType.FLOAT32, 2, 2);
        refused("do not multiply", () -> Ops.matmul(square, zeros(DType.FLOAT32, 3, 2)));
        refused("not supported", () -> Ops.matmul(zeros(DType.INT32, 2, 2), zeros(DType.INT32, 2, 2)));
        refused("overlaps", () -> Ops.matmul(square, square, square));
    }

    @Test
    void theCpuSumsInFloat64InOrder() {
        Cases.forSeeds(Device.cpu(), device.isCuda() ? 1 : 30, cases -> {
            DType dtype = cases.oneIn(2) ? DType.FLOAT32 : DType.FLOAT64;
            int rows = cases.pick(1, 5, 67, 600);
            int depth = cases.pick(3, 38, 70);
            int columns = cases.pick(1, 6, rows > 100 ? 130 : 530);
            Tensor left = Ops.cast(
                    Tensor.viewOf(
                            cases.random.doubles((long) rows * depth, -1, 1).toArray(), rows, depth),
                    dtype);
            Tensor right = Ops.cast(
                    Tensor.viewOf(
                            cases.random.doubles((long) columns * depth, -1, 1).toArray(), columns, depth),
                    dtype);
            double[][] a = left.toDoubleMatrix();
            double[][] b = right.toDoubleMatrix();
            double[] expected = new double[rows * columns];
            for (int i = 0; i < expected.length; i++) {
                for (int k = 0; k < depth; k++) {
                    expected[i] += a[i / columns][k] * b[i % columns][k];
                }
            }
            assertArrayEquals(
                    Tensor.viewOf(expected).as(dtype).toByteArray(),
                    Ops.matmul(left, right.permute(1, 0)).toByteArray());
        });
    }
}
