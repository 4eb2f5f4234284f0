package dev.tilework.conformance;

import static dev.tilework.DType.FLOAT16;
import static dev.tilework.DType.FLOAT32;
import static dev.tilework.DType.FLOAT64;
import static dev.tilework.DType.INT16;
import static dev.tilework.DType.INT8;
import static dev.tilework.DType.UINT64;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;

import dev.tilework.DType;
import dev.tilework.Ops;
import dev.tilework.Tensor;
import dev.tilework.internal.bridge.Internals;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.function.UnaryOperator;
import org.junit.jupiter.api.Test;

/** The views that clean, round and frame numbers. {@link FusionTest} draws them as inputs to every op. */
class StepsTest extends OnDevice {
    private static final double NAN = Double.NaN;
    private static final double INFINITY = Double.POSITIVE_INFINITY;

    private void onEachFloat(double[] expected, UnaryOperator<Tensor> view, double... values) {
        for (DType dtype : List.of(FLOAT16, DType.BFLOAT16, FLOAT32, FLOAT64, DType.FLOAT8_E5M2)) {
            Tensor input = Ops.cast(Tensor.of(values), dtype).to(device);
            assertArrayEquals(expected, view.apply(input).copy().toDoubleArray(), dtype.toString());
            Tensor columns = Ops.stack(List.of(view.apply(input), input), 1);
            assertArrayEquals(expected, columns.select(1, 0).toDoubleArray(), dtype.toString());
        }
    }

    @Test
    void nanAsKeepsInfinities() {
        onEachFloat(new double[] {0, INFINITY, 5, -0.0}, x -> x.nanAs(0), NAN, INFINITY, 5, -0.0);
        assertArrayEquals(new int[] {3}, ints(3).nanAs(0).copy().toIntArray());
        refused("float16 cannot hold the value 1.0E10", () -> zeros(FLOAT16, 1).nanAs(1e10));
        refused("bool is not supported", () -> zeros(DType.BOOL, 1).nanAs(0));
    }

    @Test
    void aClampKeepsNan() {
        onEachFloat(new double[] {NAN, 6, 0, 0, 2}, x -> x.clamped(0, 6), NAN, INFINITY, -3, -0.0, 2);
        onEachFloat(new double[] {-INFINITY, -1}, x -> x.clamped(-INFINITY, -1), -INFINITY, 4);
        refused("min is 2.0 and max 1.0", () -> zeros(FLOAT32, 1).clamped(2, 1));
        refused("neither may be NaN", () -> zeros(FLOAT32, 1).clamped(NAN, 1));
    }

    @Test
    void integersAreClampedExactly() {
        assertArrayEquals(
                new int[] {-2, -1, 7},
                ints(Integer.MIN_VALUE, -1, 9).clamped(-2.5, 7.5).copy().toIntArray());
        long odd = (1L << 60) + 1;
        Tensor longs = Tensor.of(new long[] {-5, odd, Long.MAX_VALUE}).to(device);
        assertArrayEquals(
                new long[] {0, odd, Long.MAX_VALUE},
                longs.clamped(0, INFINITY).copy().toLongArray());
        assertArrayEquals(
                new long[] {Long.MIN_VALUE, odd, Long.MAX_VALUE},
                longs.as(UINT64).clamped(1, 0x1p63).copy().toLongArray());
        assertArrayEquals(
                new int[] {-3, 9},
                ints(-3, 20)
                        .as(DType.INT64)
                        .clamped(-5, 9)
                        .as(DType.INT32)
                        .copy()
                        .toIntArray());
        refused("no int32 lies between 0.2 and 0.8", () -> ints(1).clamped(0.2, 0.8));
        refused("no int8 lies between", () -> zeros(INT8, 1).clamped(128, 300));
    }

    @Test
    void newBoundsNeedNoNewPlan() {
        Tensor x = ints(1, 5, 9);
        List<Object> plans = new ArrayList<>();
        Internals.access().engine(device).observe(plans::add);
        assertArrayEquals(new int[] {2, 5, 8}, x.clamped(2, 8).copy().toIntArray());
        long planned = plans.stream().distinct().count();
        assertArrayEquals(new int[] {4, 5, 6}, x.clamped(4, 6).copy().toIntArray());
        assertEquals(planned, plans.stream().distinct().count());
    }

    @Test
    void roundingIsHalfToEven() {
        onEachFloat(
                new double[] {0, 2, 2, -2, -0.0, NAN, INFINITY},
                Tensor::rounded,
                0.5,
                1.5,
                2.5,
                -2.5,
                -0.25,
                NAN,
                INFINITY);
        Tensor values = Tensor.of(new float[] {0.25f, 0.75f, 1.25f, 100, -100}).to(device);
        Tensor quantised = values.scaled(1 / 0.5, 0).rounded().scaled(1, 1).as(INT8);
        assertArrayEquals(new byte[] {1, 3, 3, 127, -128}, quantised.copy().toByteArray());
    }

    @Test
    void ndtriHasTheSameBitsAsAViewAndOfOneValue() {
        double[] p = new Random(4)
                .doubles(500)
                .map(x -> Math.pow(x, x < 0.2 ? 150 : 1))
                .toArray();
        System.arraycopy(new double[] {0, 1, -1, NAN, 0.5}, 0, p, 0, 5);
        Tensor input = Tensor.of(p).to(device);
        double[] expected = Ops.ndtri(input).toDoubleArray();
        assertArrayEquals(expected, input.ndtri().copy().toDoubleArray());
        assertArrayEquals(expected, Arrays.stream(p).map(Ops::ndtri).toArray());
        refused("int32 is not supported", () -> ints(1).ndtri());
    }

    @Test
    void windowsOverlapAndLeaveOutAShortLastOne() {
        Tensor line = ints(0, 1, 2, 3, 4, 5, 6, 7);
        assertArrayEquals(
                new int[][] {{0, 1, 2}, {2, 3, 4}, {4, 5, 6}},
                line.windows(0, 3, 2).toIntMatrix());
        assertArrayEquals(
                new int[][] {{7, 6}},
                line.flip(0).windows(-1, 2, Long.MAX_VALUE).toIntMatrix());
        Tensor down = line.reshape(4, 2).windows(0, 3, 1);
        assertArrayEquals(new long[] {2, 2, 3}, down.shape());
        assertArrayEquals(new int[] {0, 2, 4, 1, 3, 5, 2, 4, 6, 3, 5, 7}, down.toIntArray());
        line.windows(0, 1, 4).copyFrom(new int[] {8, 9});
        assertArrayEquals(new int[] {8, 1, 2, 3, 9, 5, 6, 7}, line.toIntArray());
        refused("the size at most 8, so pad first", () -> line.windows(0, 9, 1));
        refused("both must be positive", () -> line.windows(0, 2, 0));
        refused("overlaps itself", () -> line.windows(0, 3, 2).copyFrom(zeros(DType.INT32, 3, 3)));
    }

    @Test
    void soundBecomesWindowedFramesInOnePass() {
        short[] sound = new short[2000];
        for (int i = 0; i < sound.length; i++) {
            sound[i] = (short) (i * 7919);
        }
        double[] taper = new Random(1).doubles(400).toArray();
        Tensor frames = Tensor.of(sound, INT16)
                .to(device)
                .windows(0, 400, 160)
                .as(FLOAT32)
                .scaled(1, taper, new double[400])
                .copy();
        assertEquals(1, ran.size());
        float[] expected = new float[11 * 400];
        for (int i = 0; i < expected.length; i++) {
            expected[i] = sound[i / 400 * 160 + i % 400] * (float) taper[i % 400];
        }
        assertArrayEquals(expected, frames.toFloatArray());
        Tensor inArray =
                Tensor.viewOf(sound).slice(0, 160, 2000).windows(0, 400, 160).flip(0);
        assertArrayEquals(
                Arrays.copyOfRange(expected, 400, expected.length),
                inArray.as(FLOAT32)
                        .scaled(1, taper, new double[400])
                        .copy()
                        .flip(0)
                        .toFloatArray());
    }
}
