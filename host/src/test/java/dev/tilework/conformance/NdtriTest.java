package dev.tilework.conformance;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.tilework.DType;
import dev.tilework.Ops;
import dev.tilework.Tensor;
import dev.tilework.internal.bridge.Internals;
import dev.tilework.internal.number.FloatFormat;
import dev.tilework.internal.number.NdtriMath;
import java.io.IOException;
import java.io.InputStream;
import java.math.BigDecimal;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.function.LongFunction;
import java.util.stream.IntStream;
import org.apache.commons.math3.distribution.NormalDistribution;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

@Tag("loops")
class NdtriTest extends OnDevice {
    private Tensor ndtri(DType dtype, double... values) {
        return Ops.ndtri(Ops.cast(Tensor.of(values), dtype).to(device));
    }

    @ParameterizedTest
    @EnumSource(names = {"FLOAT16", "BFLOAT16", "FLOAT32", "FLOAT64"})
    void theEndsAndWhatIsBeyondThem(DType dtype) {
        double infinity = Double.POSITIVE_INFINITY;
        double nan = Double.NaN;
        assertArrayEquals(
                new double[] {nan, -infinity, -infinity, 0, infinity, nan, nan, nan, nan},
                ndtri(dtype, -0.25, -0.0, 0, 0.5, 1, 1.5, nan, infinity, -infinity)
                        .toDoubleArray());
    }

    @Test
    void knownValuesInEachType() {
        assertArrayEquals(
                new double[] {-11.464024688443615, -38.467405617144344},
                ndtri(DType.FLOAT64, 1e-30, Double.MIN_VALUE).toDoubleArray());
        assertArrayEquals(
                new float[] {-14.121427f, 5.294704f},
                ndtri(DType.FLOAT32, 0x1p-149, 1 - 0x1p-24).toFloatArray());
        assertArrayEquals(
                new float[] {-0.67578125f}, ndtri(DType.BFLOAT16, 0.25).toFloatArray());
        assertArrayEquals(
                new float[] {-1355f / 256}, ndtri(DType.FLOAT16, 0x1p-24).toFloatArray());
    }

    @Test
    void float64IsWithinThreeUlpsOfFiftyDigitValues() throws IOException {
        List<String[]> rows;
        try (InputStream in = NdtriTest.class.getResourceAsStream("quantiles.txt")) {
            rows = new String(in.readAllBytes(), UTF_8)
                    .lines()
                    .filter(line -> !line.startsWith("#"))
                    .map(line -> line.split(" ", -1))
                    .toList();
        }
        double[] got = ndtri(
                        DType.FLOAT64,
                        rows.stream()
                                .mapToDouble(row -> Double.parseDouble(row[0]))
                                .toArray())
                .toDoubleArray();
        assertTrue(got.length > 300);
        for (int i = 0; i < got.length; i++) {
            BigDecimal exact = new BigDecimal(rows.get(i)[1]);
            assertEquals(
                    0,
                    exact.subtract(new BigDecimal(got[i])).doubleValue(),
                    3 * Math.ulp(exact.doubleValue()),
                    rows.get(i)[0]);
        }
    }

    @Test
    void float32IsWithinThreeUlpsAndBothAgreeWithCommonsMath() {
        Random random = new Random(2);
        double[] p = IntStream.range(0, 30_000)
                .mapToDouble(i -> i % 2 == 0
                        ? random.nextFloat(0x1p-24f, 1)
                        : Float.intBitsToFloat(random.nextInt(1, 0x3F80_0000)))
                .toArray();
        float[] narrow = ndtri(DType.FLOAT32, p).toFloatArray();
        double[] wide = ndtri(DType.FLOAT64, p).toDoubleArray();
        NormalDistribution normal = new NormalDistribution();
        for (int i = 0; i < p.length; i++) {
            assertEquals(wide[i], narrow[i], 3 * Math.ulp((float) wide[i]));
            if (p[i] > 1e-3) {
                assertEquals(normal.inverseCumulativeProbability(p[i]), wide[i], 1e-12);
            }
        }
    }

    /** A result is correctly rounded if the CDF at the midpoints to its two neighbours brackets the input. */
    @ParameterizedTest
    @EnumSource(names = {"FLOAT16", "BFLOAT16"})
    void everySixteenBitInputIsCorrectlyRounded(DType dtype) {
        short[] codes = new short[1 << 16];
        IntStream.range(0, codes.length).forEach(code -> codes[code] = (short) code);
        short[] got = Ops.ndtri(Tensor.of(codes, dtype).to(device)).toShortArray();
        LongFunction<Double> value = code -> (double)
                (dtype == DType.FLOAT16 ? Float.float16ToFloat((short) code) : Float.intBitsToFloat((int) code << 16));
        NormalDistribution normal = new NormalDistribution();
        for (int code = 0; code < codes.length; code++) {
            double p = value.apply(code);
            double x = value.apply(got[code]);
            assertEquals(!(p >= 0 && p <= 1), Double.isNaN(x));
            if (p > 0 && p < 1 && p != 0.5) {
                double tail = Math.min(p, 1 - p);
                assertEquals(p < 0.5, x < 0);
                assertTrue(
                        normal.cumulativeProbability(-Math.abs(x + value.apply(got[code] + 1)) / 2) < tail,
                        "code " + code);
                assertTrue(
                        normal.cumulativeProbability(-Math.abs(x + value.apply(got[code] - 1)) / 2) > tail,
                        "code " + code);
            }
        }
    }

    /** Whatever the strides, loop or device, each element has the bits that the scalar code gives it alone. */
    @Test
    void everyVariantGivesTheScalarCodesBits() {
        Cases.forSeeds(device, 100, cases -> {
            DType dtype = List.of(DType.FLOAT16, DType.BFLOAT16, DType.FLOAT32, DType.FLOAT64)
                    .get(cases.random.nextInt(4));
            FloatFormat format = Internals.access().type(dtype).format();
            long[] shape = cases.shape(cases.pick(0, 1, 1, 2, 3), cases.pick(100, 12_000));
            Oracle input = Oracle.generate(
                    shape,
                    dtype.bits() / 8,
                    _ -> bytes(
                            format,
                            cases.oneIn(20) ? Math.pow(cases.random.nextDouble(1.01), 40) : cases.random.nextDouble()));
            Oracle expected = Oracle.generate(shape, input.size(), index -> {
                double p = format.decode(ByteBuffer.wrap(Arrays.copyOf(input.at(index), 8))
                        .order(ByteOrder.LITTLE_ENDIAN)
                        .getLong());
                return bytes(format, dtype == DType.FLOAT32 ? NdtriMath.of((float) p) : NdtriMath.of(p));
            });
            Tensor x = cases.target(dtype, shape).view();
            x.copyFrom(input.bytes());
            cases.check(expected, dtype, out -> out == null ? Ops.ndtri(x) : Ops.ndtri(x, out));
            assertArrayEquals(expected.bytes(), Ops.ndtri(x, x).toByteArray());
        });
        assertRan(
                "Passes",
                "ndtri_aligned_16 ndtri_aligned_32 ndtri_aligned_64 ndtri_unaligned_16 ndtri_unaligned_32 ndtri_unaligned_64 sheet_convert_32 sheet_convert_64");
    }

    /** A tile with many tails takes other loops, which skip the pieces of the tail that it does not reach. */
    @Test
    void crowdedTailsGiveTheScalarCodesBits() {
        Cases.forSeeds(device, 60, cases -> {
            double deepest = cases.random.nextDouble(8, cases.pick(20, 149, 1074));
            double shallowest = deepest * cases.random.nextDouble();
            int central = cases.pick(2, 1000, Integer.MAX_VALUE);
            double[] wide = cases.random
                    .doubles(3000, shallowest, deepest)
                    .map(power -> Math.pow(2, -power))
                    .map(p -> cases.oneIn(central)
                            ? cases.random.nextInt(1, 8) / 8.0
                            : p > 1e-7 && cases.oneIn(2) ? 1 - p : p)
                    .toArray();
            wide[cases.random.nextInt(wide.length)] =
                    new double[] {0.5, 0, 1, -1, 2, Double.NaN}[cases.random.nextInt(6)];
            float[] narrow = new float[wide.length];
            IntStream.range(0, wide.length).forEach(i -> narrow[i] = NdtriMath.of((float) wide[i]));
            assertArrayEquals(narrow, ndtri(DType.FLOAT32, wide).toFloatArray());
            assertArrayEquals(
                    Arrays.stream(wide).map(NdtriMath::of).toArray(),
                    ndtri(DType.FLOAT64, wide).toDoubleArray());
        });
    }

    private static byte[] bytes(FloatFormat format, double value) {
        return ByteBuffer.allocate(8)
                .order(ByteOrder.LITTLE_ENDIAN)
                .putLong(format.encode(value))
                .array();
    }

    @Test
    void onlyExactlyInPlaceIsAllowed() {
        Tensor x = zeros(DType.FLOAT32, 2, 2);
        refused("exactly the same view", () -> Ops.ndtri(x, x.permute(1, 0)));
        refused(
                "exactly the same view",
                () -> Ops.ndtri(x.reshape(4).slice(0, 0, 3), x.reshape(4).slice(0, 1, 4)));
    }
}
