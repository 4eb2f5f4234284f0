package dev.tilework.conformance;

import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;

import dev.tilework.Assembly;
import dev.tilework.Collation;
import dev.tilework.DType;
import dev.tilework.Ops;
import dev.tilework.Padding;
import dev.tilework.Scalar;
import dev.tilework.Tensor;
import dev.tilework.TensorLayout;
import dev.tilework.internal.inspect.Inspector;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Small inputs of the kinds that broke other libraries. */
class EdgeCaseTest extends OnDevice {
    @Test
    void tensOfThousandsOfInputs() {
        Tensor all =
                Tensor.of(IntStream.range(0, 200_000).toArray(), 100_000, 2).to(device);
        for (int count : new int[] {70_000, 100_000}) {
            long[] ones = LongStream.generate(() -> 1).limit(count).toArray();
            List<Tensor> rows = new ArrayList<>(Ops.split(all.slice(0, 0, count), 0, ones));
            Tensor joined = Ops.concat(rows, 0);
            assertArrayEquals(new long[] {count, 2}, joined.shape());
            assertArrayEquals(IntStream.range(0, 2 * count).toArray(), joined.toIntArray());
            rows.set(65_537, zeros(DType.INT32, 1, 3));
            assertEquals(
                    "concat: input 65537 has shape [1, 3], but input 0 has [1, 2]; they may differ only on axis 0",
                    assertThrows(IllegalArgumentException.class, () -> Ops.concat(rows, 0))
                            .getMessage());
        }
    }

    /** Each kind of table leaves the kernel's parameters somewhere in these counts. */
    @Test
    void everyInputCountAroundOneLaunchsParameters() {
        Tensor all = Tensor.of(IntStream.range(0, 260 * 70).toArray(), 260, 70).to(device);
        List<Tensor> rows = Ops.unstack(all, 0);
        for (int count = 1; count <= 260; count += count < 130 ? 1 : 13) {
            int n = count;
            assertArrayEquals(
                    IntStream.range(0, n * 70).toArray(),
                    Ops.stack(rows.subList(0, n), 0).toIntArray());
            assertArrayEquals(
                    IntStream.range(0, n * 70).map(i -> i % n * 70 + i / n).toArray(),
                    Ops.stack(rows.subList(0, n), 1).toIntArray());
        }
    }

    @Test
    void emptyInputsKeepTheirRules() {
        List<Tensor> empties = List.of(zeros(DType.INT32, 2, 0), zeros(DType.INT32, 3, 0));
        assertArrayEquals(new long[] {5, 0}, Ops.concat(empties, 0).shape());
        assertEquals(
                0,
                Inspector.watch(device, () -> Ops.concat(empties, 0)).getFirst().blocks());
        refused("axis 4 is out of range", () -> Ops.concat(List.of(ints(), ints()), 4));
        refused("differ only on axis 1", () -> Ops.concat(empties, 1));
        refused("no inputs", () -> Ops.stack(List.of(), 0));
    }

    @Test
    void anOutThatOverlapsIsRefusedBeforeAnyWrite() {
        Tensor b = ints(1, 2, 3, 4, 5, 6);
        refused("out overlaps input 0", () -> Ops.concat(List.of(b.slice(0, 4, 6), b.slice(0, 0, 4)), 0, b));
        refused(
                "overlaps itself",
                () -> Ops.concat(List.of(ints(1, 2)), 0, b.slice(0, 0, 1).broadcastTo(2)));
        refused("overlaps", () -> Ops.pad(b, Padding.lastAxisFirst(0, 0), b));
        assertArrayEquals(new int[] {1, 2, 3, 4, 5, 6}, b.toIntArray());
        Ops.concat(List.of(b.slice(0, 4, 6), b.slice(0, 3, 4)), 0, b.slice(0, 0, 3));
        Ops.concat(List.of(b.slice(0, 0, 6, 2)), 0, b.slice(0, 1, 6, 2));
        assertArrayEquals(new int[] {5, 5, 4, 4, 5, 5}, b.toIntArray());
    }

    @Test
    void viewsMayStartAnywhere() {
        Tensor x = Ops.cast(ints(IntStream.rangeClosed(0, 64).toArray()), DType.FLOAT16);
        int[] expected = IntStream.concat(IntStream.of(1, 2, 3), IntStream.rangeClosed(1, 64))
                .toArray();
        assertArrayEquals(
                expected,
                Ops.cast(Ops.concat(List.of(x.slice(0, 1, 4), x.slice(0, 1, 65)), 0), DType.INT32)
                        .toIntArray());
    }

    @Test
    void columnMajorIsTheSameAsRowMajor() {
        Tensor columns = ints(1, 3, 2, 4).reshape(2, 2).permute(1, 0);
        Tensor out = zeros(DType.INT32, 4, 2).permute(1, 0);
        assertArrayEquals(
                new int[] {1, 2, 1, 2, 3, 4, 3, 4},
                Ops.concat(List.of(columns, columns), 1, out).toIntArray());
    }

    @Test
    void scalarsStackButDoNotConcat() {
        List<Tensor> scalars = List.of(ints(7).reshape(), ints(8).reshape());
        assertArrayEquals(new long[] {2}, Ops.stack(scalars, -1).shape());
        assertArrayEquals(new int[] {7, 8}, Ops.stack(scalars, 0).toIntArray());
        refused("scalar", () -> Ops.concat(scalars, 0));
    }

    @ParameterizedTest
    @EnumSource
    void everyBitPatternIsKept(DType dtype) {
        byte[] bytes = new byte[48];
        Arrays.fill(bytes, 16, 32, (byte) 0xFF);
        Arrays.fill(bytes, 32, 48, (byte) 0x7F);
        bytes[15] = (byte) 0x80;
        bytes[16] = 0x01;
        List<Tensor> parts = List.of(
                Tensor.of(Arrays.copyOf(bytes, 32), dtype).to(device),
                Tensor.of(Arrays.copyOfRange(bytes, 32, 48), dtype).to(device));
        assertArrayEquals(bytes, Ops.concat(parts, 0).toByteArray());
    }

    @Test
    void padsCrop() {
        assertArrayEquals(
                new long[] {4, 0},
                Ops.pad(zeros(DType.INT32, 2, 4), Padding.lastAxisFirst(-3, -1, 0, 2))
                        .shape());
        assertArrayEquals(
                new int[] {3, 4, 5, 9},
                Ops.pad(ints(1, 2, 3, 4, 5), Padding.lastAxisFirst(-2, 1), Scalar.of(9))
                        .toIntArray());
        assertArrayEquals(
                new int[] {9, 9},
                Ops.pad(ints(), Padding.lastAxisFirst(1, 1), Scalar.of(9)).toIntArray());
        refused("crops more than the 2 elements", () -> Ops.pad(ints(1, 2), Padding.lastAxisFirst(-3, 4)));
        refused("too large", () -> Ops.pad(ints(1, 2), Padding.lastAxisFirst(Long.MAX_VALUE, Long.MAX_VALUE)));
        refused("crops more", () -> Ops.pad(ints(1, 2), Padding.lastAxisFirst(Long.MIN_VALUE, Long.MIN_VALUE)));
        refused(
                "nothing is left",
                () -> Ops.pad(ints(), Padding.lastAxisFirst(1, 0).withMode(Padding.Mode.EDGE)));
        refused(
                "only the constant mode",
                () -> Ops.pad(ints(1), Padding.lastAxisFirst(1, 0).withMode(Padding.Mode.WRAP), Scalar.of(1)));
        refused("amounts for 1 axes", () -> Ops.pad(zeros(DType.INT32, 2, 4), Padding.numpy(1, 1)));
    }

    @Test
    void theThreeOrdersAgree() {
        Tensor x = ints(7).reshape(1, 1);
        for (Padding padding :
                List.of(Padding.lastAxisFirst(0, 2, 1, 0), Padding.numpy(1, 0, 0, 2), Padding.onnx(1, 0, 0, 2))) {
            assertArrayEquals(new int[] {0, 0, 0, 7, 0, 0}, Ops.pad(x, padding).toIntArray());
        }
    }

    private Tensor filled(DType dtype, Scalar value) {
        return Ops.pad(zeros(dtype, 0), Padding.lastAxisFirst(dtype.bits() == 4 ? 2 : 1, 0), value);
    }

    @Test
    void padValuesAreExactOrRefused() {
        assertArrayEquals(
                new long[] {(1L << 60) + 3},
                filled(DType.INT64, Scalar.of((1L << 60) + 3)).toLongArray());
        assertArrayEquals(
                new long[] {-1}, filled(DType.UINT64, Scalar.ofUnsigned(-1)).toLongArray());
        assertArrayEquals(new int[] {-3}, filled(DType.INT32, Scalar.of(-3.0)).toIntArray());
        // Through a double this would round twice, and down.
        assertArrayEquals(
                new float[] {0x1.000002p60f},
                filled(DType.FLOAT32, Scalar.of((1L << 60) + (1L << 36) + 1)).toFloatArray());
        assertArrayEquals(
                new float[] {Float.NEGATIVE_INFINITY},
                filled(DType.FLOAT16, Scalar.of(Double.NEGATIVE_INFINITY)).toFloatArray());
        assertArrayEquals(
                new float[] {65_504}, filled(DType.FLOAT16, Scalar.of(65_519)).toFloatArray());
        assertArrayEquals(
                new double[] {-0.0}, filled(DType.FLOAT64, Scalar.of(-0.0)).toDoubleArray());
        assertArrayEquals(
                new double[] {1.5, -2},
                filled(DType.COMPLEX128, Scalar.ofComplex(1.5, -2)).toDoubleArray());
        assertArrayEquals(
                new short[] {0x3C00, (short) 0xC000},
                filled(DType.COMPLEX32, Scalar.ofComplex(1, -2)).toShortArray());
        assertArrayEquals(new byte[] {1}, filled(DType.BOOL, Scalar.of(-0.25)).toByteArray());
        assertArrayEquals(
                new byte[] {0x7E}, filled(DType.FLOAT8_E4M3FN, Scalar.of(448)).toByteArray());
        assertArrayEquals(
                new byte[] {0x77}, filled(DType.FLOAT4_E1M2, Scalar.of(1.75)).toByteArray());
        refused("not an integer", () -> filled(DType.INT32, Scalar.of(Double.NaN)));
        refused("not an integer", () -> filled(DType.INT32, Scalar.of(2.75)));
        refused("-128 to 127", () -> filled(DType.INT8, Scalar.of(200)));
        refused("range", () -> filled(DType.UINT64, Scalar.of(-1)));
        refused("range", () -> filled(DType.INT64, Scalar.of(0x1p63)));
        refused("range", () -> filled(DType.FLOAT16, Scalar.of(-1e6)));
        refused("range", () -> filled(DType.FLOAT8_E8M0, Scalar.of(-1)));
        refused("no infinity", () -> filled(DType.FLOAT8_E4M3FN, Scalar.of(Double.POSITIVE_INFINITY)));
        refused("no NaN", () -> filled(DType.FLOAT4_E2M1, Scalar.of(Double.NaN)));
        refused("imaginary", () -> filled(DType.FLOAT32, Scalar.ofComplex(0, 1)));
    }

    @Test
    void aPadOfNothingIsStillACopy() {
        Tensor input = ints(1, 2);
        try (Tensor result = Ops.pad(input, Padding.lastAxisFirst(0, 0))) {
            result.copyFrom(new int[] {8, 9});
        }
        assertArrayEquals(new int[] {1, 2}, input.toIntArray());
    }

    @Test
    void flattenTakesEveryAxisAndIsAViewWhereItCanBe() {
        Tensor x = zeros(DType.INT32, 3, 2, 5);
        assertArrayEquals(new long[] {30, 1}, Ops.flatten(x, 3).shape());
        assertArrayEquals(new long[] {6, 5}, Ops.flatten(x, -1).shape());
        assertArrayEquals(new long[] {1, 30}, Ops.flatten(x, -3).shape());
        assertArrayEquals(new long[] {3, 10}, Ops.flatten(x).shape());
        refused("axis 4 is out of range", () -> Ops.flatten(x, 4));
        Ops.flatten(x.slice(2, 0, 1), 2).copyFrom(new int[] {1, 2, 3, 4, 5, 6});
        assertEquals(6, x.toIntArray()[25]);
    }

    @Test
    void packedTypesNeverSplitAByte() {
        Tensor x = Tensor.of(new byte[] {0x21, 0x43, 0x65}, DType.FLOAT4_E2M1, 2, 3)
                .to(device);
        assertArrayEquals(
                new float[] {.5f, 1, 1.5f, 2, 3, 4, .5f, 1, 1.5f, 2, 3, 4},
                Ops.concat(List.of(x, x), 0).toFloatArray());
        refused("split a byte", () -> Ops.concat(List.of(x, x), 1));
        refused("split a byte", () -> Ops.stack(List.of(x, x), -1));
        refused("split a byte", () -> Ops.pad(x.reshape(6), Padding.lastAxisFirst(1, 1)));
        refused("split a byte", () -> x.reshape(6).slice(0, 1, 3));
        refused("split a byte", () -> x.permute(1, 0));
        refused("split a byte", () -> zeros(DType.FLOAT4_E1M2, 3));
    }

    @Test
    void rank32Works() {
        long[] shape = new long[32];
        Arrays.fill(shape, 1);
        Arrays.fill(shape, 10, 20, 2);
        Cases.Sample x = new Cases(device, 3).sample(DType.INT16, shape, true);
        assertArrayEquals(
                Oracle.concat(List.of(x.values(), x.values()), 31).bytes(),
                Ops.concat(List.of(x.view(), x.view()), 31).toByteArray());
        long[] amounts = new long[64];
        IntStream.range(12, 20).forEach(pair -> amounts[2 * pair] = 1);
        assertArrayEquals(
                x.values().pad(amounts, Padding.Mode.CONSTANT, new byte[2]).bytes(),
                Ops.pad(x.view(), Padding.lastAxisFirst(amounts)).toByteArray());
        refused("rank 33", () -> Ops.stack(List.of(x.view()), 0));
    }

    @Test
    void mismatchesAreNamed() {
        Tensor x = ints(1, 2);
        refused("input 1 has dtype float32", () -> Ops.concat(List.of(x, zeros(DType.FLOAT32, 2)), 0));
        refused("input 1 is null", () -> Ops.concat(Arrays.asList(x, null), 0));
        refused("out is int32 [2], but the result is int32 [4]", () -> Ops.concat(List.of(x, x), 0, ints(0, 0)));
        refused("dtype int32 is not supported", () -> Ops.ndtri(x));
        refused("too large", () -> Tensor.empty(device, DType.INT8, 1L << 32, 1L << 32));
        refused(
                "too large",
                () -> Ops.concat(Collections.nCopies(600, x.slice(0, 0, 1).broadcastTo(1L << 54)), 0));
        refused("truncateOn", () -> Ops.collate(List.of(x), Collation.toLength(1)));
        refused("add up to 2", () -> Ops.split(x, 0, 1, 2));
        refused(
                "toLayout(TensorLayout.PLAIN)",
                () -> Ops.pad(
                        x.reshape(1, 2).toLayout(TensorLayout.fractalNz(DType.INT32)), Padding.lastAxisFirst(1, 1)));
    }

    @Test
    void anAssemblyIsFilledThroughItsParts() {
        try (Assembly row = Assembly.concat(device, DType.INT32, List.of(new long[] {2, 1}, new long[] {2, 2}), -1);
                Assembly pile = Assembly.stack(device, DType.INT32, 2, new long[] {2}, 1)) {
            row.parts().get(0).copyFrom(new int[] {1, 4});
            Ops.pad(
                    ints(2, 5).reshape(2, 1),
                    Padding.lastAxisFirst(0, 1),
                    row.parts().get(1));
            assertArrayEquals(new int[] {1, 2, 0, 4, 5, 0}, row.whole().toIntArray());
            pile.parts().get(0).copyFrom(new int[] {1, 3});
            pile.parts().get(1).copyFrom(new int[] {2, 4});
            assertArrayEquals(new int[] {1, 2, 3, 4}, pile.whole().toIntArray());
        }
    }
}
