package dev.tilework.conformance;

import static org.junit.jupiter.api.Assertions.assertArrayEquals;

import dev.tilework.DType;
import dev.tilework.Device;
import dev.tilework.Ops;
import dev.tilework.Tensor;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.stream.DoubleStream;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

class CastTest extends OnDevice {
    private static final double INFINITY = Double.POSITIVE_INFINITY;

    /** Every code's value, from each format's definition. */
    private static double[] values(DType dtype) {
        return IntStream.range(0, 1 << dtype.bits())
                .mapToDouble(code -> {
                    int magnitude = code % (1 << (dtype.bits() - 1));
                    double sign = magnitude == code ? 1 : -1;
                    return switch (dtype) {
                        case FLOAT16 -> Float.float16ToFloat((short) code);
                        case BFLOAT16 -> Float.intBitsToFloat(code << 16);
                        case FLOAT8_E5M2 -> Float.float16ToFloat((short) (code << 8));
                        case FLOAT8_E4M3FN ->
                            magnitude == 127
                                    ? Double.NaN
                                    : sign
                                            * (magnitude < 8
                                                    ? magnitude / 512.0
                                                    : (8 + magnitude % 8) * Math.pow(2, (magnitude >> 3) - 10));
                        case FLOAT8_E8M0 -> code == 255 ? Double.NaN : Math.pow(2, code - 127);
                        case FLOAT4_E2M1 -> sign * new double[] {0, 0.5, 1, 1.5, 2, 3, 4, 6}[magnitude];
                        case FLOAT4_E1M2 -> sign * magnitude / 4;
                        default ->
                            code == 128
                                    ? Double.NaN
                                    : sign
                                            * hiFloat(Integer.toBinaryString(128 + magnitude)
                                                    .substring(1));
                    };
                })
                .toArray();
    }

    private static double hiFloat(String bits) {
        if (bits.equals("1101111") || bits.equals("0000000")) {
            return bits.equals("0000000") ? 0 : INFINITY;
        }
        List<String> prefixes = List.of("0001", "001", "01", "10", "11");
        for (int width = 0; width < prefixes.size(); width++) {
            if (bits.startsWith(prefixes.get(width))) {
                String rest = bits.substring(prefixes.get(width).length());
                int exponent = width == 0
                        ? 0
                        : (rest.startsWith("1") ? -1 : 1) * Integer.parseInt("1" + rest.substring(1, width), 2);
                return Integer.parseInt("1" + rest.substring(width), 2)
                        * Math.pow(2, exponent - (rest.length() - width));
            }
        }
        return Math.pow(2, Integer.parseInt(bits, 2) - 23);
    }

    static Stream<DType> smallFloats() {
        return Stream.of(DType.values()).filter(dtype -> dtype.name().contains("FLOAT") && dtype.bits() <= 16);
    }

    private Tensor everyCode(DType dtype) {
        ByteBuffer bytes =
                ByteBuffer.allocate((1 << dtype.bits()) * dtype.bits() / 8).order(ByteOrder.LITTLE_ENDIAN);
        for (int i = 0; bytes.hasRemaining(); i++) {
            if (dtype.bits() == 16) {
                bytes.putShort((short) i);
            } else {
                bytes.put((byte) (dtype.bits() == 8 ? i : 0x10 + 0x22 * i));
            }
        }
        return Tensor.of(bytes.array(), dtype).to(device);
    }

    @ParameterizedTest
    @MethodSource("smallFloats")
    void everyCodeWidensExactly(DType dtype) {
        assertArrayEquals(
                values(dtype), Ops.cast(everyCode(dtype), DType.FLOAT64).toDoubleArray());
        assertArrayEquals(
                values(dtype), Ops.cast(everyCode(dtype), DType.FLOAT32).toDoubleArray());
    }

    /** Each value, each midpoint, and the nearest numbers on both sides of it. */
    @ParameterizedTest
    @MethodSource("smallFloats")
    void everyRoundingBoundaryHolds(DType dtype) {
        double[] values = values(dtype);
        List<Integer> codes = IntStream.range(0, values.length)
                .filter(code -> Double.compare(values[code], 0.0) >= 0 && Double.isFinite(values[code]))
                .boxed()
                .sorted(Comparator.comparingDouble(code -> values[code]))
                .toList();
        for (DType source : List.of(DType.FLOAT64, DType.FLOAT32)) {
            DoubleStream.Builder inputs = DoubleStream.builder();
            DoubleStream.Builder expected = DoubleStream.builder();
            for (int i = 0; i + 1 < codes.size(); i++) {
                double low = values[codes.get(i)];
                double high = values[codes.get(i + 1)];
                double middle = (low + high) / 2;
                double step = source == DType.FLOAT64 ? Math.ulp(middle) : Math.ulp((float) middle);
                boolean tieGoesUp = dtype == DType.HIFLOAT8 || dtype == DType.FLOAT8_E8M0 || codes.get(i) % 2 == 1;
                double sign = i % 3 == 1 && dtype != DType.FLOAT8_E8M0 ? -1 : 1;
                DoubleStream.of(middle - step, middle, middle + step, high).forEach(x -> inputs.add(sign * x));
                DoubleStream.of(low, tieGoesUp ? high : low, high, high).forEach(x -> expected.add(sign * x));
            }
            Tensor x = Ops.cast(Tensor.of(inputs.build().toArray()), source).to(device);
            assertArrayEquals(expected.build().toArray(), Ops.cast(x, dtype).toDoubleArray());
        }
    }

    private double[] cast(DType dtype, double... values) {
        return Ops.cast(Ops.cast(Tensor.of(values).to(device), dtype), DType.FLOAT64)
                .toDoubleArray();
    }

    @Test
    void overflowFollowsTheStatedRules() {
        double nan = Double.NaN;
        assertArrayEquals(
                new double[] {65_504, INFINITY, -INFINITY, nan}, cast(DType.FLOAT16, 65_519, 65_520, -1e300, nan));
        assertArrayEquals(new double[] {57_344, INFINITY}, cast(DType.FLOAT8_E5M2, 61_439, 61_440));
        assertArrayEquals(new double[] {32_768, INFINITY, 0}, cast(DType.HIFLOAT8, 40_959, 40_960, -1e-9));
        assertArrayEquals(new double[] {448, -448, nan}, cast(DType.FLOAT8_E4M3FN, 1e9, -INFINITY, nan));
        assertArrayEquals(new double[] {0x1p127, 0x1p-127, nan}, cast(DType.FLOAT8_E8M0, INFINITY, 0, -1));
        assertArrayEquals(new double[] {-6, 0}, cast(DType.FLOAT4_E2M1, -100, nan));
        assertArrayEquals(new double[] {127, -128, 0, -2, 2}, cast(DType.INT8, 200, -INFINITY, nan, -2.9, 2.9));
        assertArrayEquals(new double[] {0x1p64, 0, 0x1.8p63, 0}, cast(DType.UINT64, 1e30, -5, 0x1.8p63, nan));
        assertArrayEquals(new double[] {0x1p63, -0x1p63}, cast(DType.INT64, 1e30, -1e30));
        assertArrayEquals(new double[] {0, 1, 1}, cast(DType.BOOL, -0.0, 0.1, nan));
        assertArrayEquals(
                new byte[] {44, -1}, Ops.cast(ints(300, -1), DType.UINT8).toByteArray());
        long[] wide = {(1L << 60) + (1L << 36) + 1, -(1L << 53) - 1, Long.MIN_VALUE, Long.MAX_VALUE};
        assertArrayEquals(
                LongStream.of(wide).mapToDouble(x -> (float) x).toArray(),
                Ops.cast(Tensor.of(wide).to(device), DType.FLOAT32).toDoubleArray());
        assertArrayEquals(
                LongStream.of(wide).asDoubleStream().toArray(),
                Ops.cast(Tensor.of(wide).to(device), DType.FLOAT64).toDoubleArray());
        refused("complex", () -> Ops.cast(ints(1), DType.COMPLEX64));
    }

    /** Float64 holds all of these exactly, so going through it is the definition of each direct cast. */
    @Test
    void everyPairAgreesWithTheWayThroughFloat64() {
        List<DType> real = Stream.of(DType.values())
                .filter(dtype -> !dtype.name().startsWith("COMPLEX"))
                .toList();
        for (DType from : real.stream().filter(dtype -> dtype.bits() <= 32).toList()) {
            Tensor x = from.bits() <= 8
                    ? everyCode(from)
                    : new Cases(device, 1).sample(from, new long[] {500}, false).view();
            Tensor exact = Ops.cast(x.to(Device.cpu()), DType.FLOAT64);
            for (DType to : real) {
                boolean integers = !from.name().contains("FLOAT") && !to.name().contains("FLOAT");
                Tensor expected = Ops.cast(integers ? Ops.cast(exact, DType.INT64) : exact, to);
                assertArrayEquals(
                        Ops.cast(expected, DType.FLOAT64).toDoubleArray(),
                        Ops.cast(Ops.cast(x, to), DType.FLOAT64).toDoubleArray(),
                        from + " to " + to);
            }
        }
    }

    @Test
    void stridesDoNotMatter() {
        List<DType> integers = List.of(DType.UINT8, DType.UINT16, DType.UINT32, DType.UINT64);
        Cases.forSeeds(device, 60, cases -> {
            DType from = integers.get(cases.random.nextInt(4));
            DType to = integers.get(cases.random.nextInt(4));
            Cases.Sample x = cases.sample(from, cases.shape(cases.pick(0, 1, 2, 3), 8000), true);
            Oracle expected = Oracle.generate(
                    x.values().shape(),
                    to.bits() / 8,
                    index -> Arrays.copyOf(x.values().at(index), 8));
            cases.check(expected, to, out -> out == null ? Ops.cast(x.view(), to) : Ops.cast(x.view(), to, out));
        });
    }
}
