package dev.tilework.conformance;

import static dev.tilework.DType.FLOAT16;
import static dev.tilework.DType.FLOAT32;
import static dev.tilework.DType.FLOAT64;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;

import dev.tilework.Batch;
import dev.tilework.DType;
import dev.tilework.Device;
import dev.tilework.Ops;
import dev.tilework.Padding;
import dev.tilework.Pooling;
import dev.tilework.Scalar;
import dev.tilework.Tensor;
import dev.tilework.conformance.DrawnViews.Drawn;
import dev.tilework.internal.layout.Shapes;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.Random;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** Pooling, unit length, argmax, max and position ids, against index loops. On a GPU the bits must be the CPU's too. */
@Tag("loops")
class ReduceTest extends OnDevice {
    private static final float NAN = Float.NaN;
    private static final float INFINITY = Float.POSITIVE_INFINITY;

    private Tensor floats(float[] values, long... shape) {
        return Tensor.of(values, shape).to(device);
    }

    private static boolean isFloat(DType dtype) {
        return dtype.name().contains("FLOAT");
    }

    /** Compares two elements of a tensor, by their row-major positions, as NumPy's argmax does. */
    private static Comparator<Integer> order(Tensor values) {
        if (isFloat(values.dtype())) {
            double[] reals = values.toDoubleArray();
            return (first, second) -> Double.compare(reals[first] + 0.0, reals[second] + 0.0);
        }
        long[] integers = Ops.cast(values, DType.INT64).toLongArray();
        long flip = values.dtype() == DType.UINT64 ? Long.MIN_VALUE : 0;
        return Comparator.comparingLong(position -> integers[position] ^ flip);
    }

    /** The row-major positions of each line's elements. */
    private static List<List<Integer>> linesOf(long[] shape, int axis) {
        int inner = Oracle.count(Arrays.copyOfRange(shape, axis + 1, shape.length));
        int length = (int) shape[axis];
        return IntStream.range(0, Oracle.count(Arrays.copyOf(shape, axis)) * inner)
                .mapToObj(line -> IntStream.range(0, length)
                        .mapToObj(i -> (line / inner * length + i) * inner + line % inner)
                        .toList())
                .toList();
    }

    private static int firstGreatest(List<Integer> line, Comparator<Integer> order) {
        return line.stream()
                .reduce((best, next) -> order.compare(next, best) > 0 ? next : best)
                .orElse(-1);
    }

    /** Elements by their row-major positions, and zero for -1. */
    private static Tensor picked(Tensor values, int[] positions, long[] shape) {
        Tensor all = Ops.pad(values.to(Device.cpu()).reshape(values.size()), Padding.lastAxisFirst(0, 1));
        Tensor chosen = all.gather(0, Tensor.of(positions));
        // A drawn bool may be any nonzero byte.
        return Ops.cast(values.dtype() == DType.BOOL ? chosen.as(DType.INT8) : chosen, values.dtype())
                .reshape(shape);
    }

    private static Tensor result(Cases cases, UnaryOperator<Tensor> op) {
        Tensor allocated = op.apply(null);
        return cases.oneIn(2)
                ? allocated
                : op.apply(cases.target(allocated.dtype(), allocated.shape()).view());
    }

    @Test
    void argmaxAndMaxFindTheFirstOfTheGreatest() {
        Cases.forSeeds(device, 200, cases -> {
            DrawnViews views = new DrawnViews(cases);
            long[] shape = cases.shape(cases.pick(1, 2, 2, 3), cases.pick(60, 3000, 30_000));
            int axis = cases.random.nextInt(shape.length);
            shape[axis] = Math.max(shape[axis], 1);
            Drawn input = views.draw(views.dtype(), shape);
            Comparator<Integer> order = order(input.stepwise());
            List<List<Integer>> lines = linesOf(shape, axis);
            int[] winners =
                    lines.stream().mapToInt(line -> firstGreatest(line, order)).toArray();
            Tensor x = input.view();
            Tensor places =
                    result(cases, out -> out == null ? Ops.argmax(x, axis) : Ops.argmax(x, axis - shape.length, out));
            assertArrayEquals(
                    IntStream.range(0, winners.length)
                            .mapToLong(i -> lines.get(i).indexOf(winners[i]))
                            .toArray(),
                    places.toLongArray());
            DrawnViews.assertSameValues(
                    picked(input.stepwise(), winners, Shapes.removed(shape, axis)),
                    result(cases, out -> out == null ? Ops.max(x, axis) : Ops.max(x, axis, out)));
        });
        assertRan("AlongLines AcrossLines", "reduce_argmax reduce_plain reduce_32 reduce_64");
    }

    /** Finite floats behind any strides, and sometimes behind a scale. */
    private Tensor reals(Cases cases, long[] shape) {
        DType dtype =
                List.of(FLOAT16, DType.BFLOAT16, FLOAT32, FLOAT32, FLOAT64).get(cases.random.nextInt(5));
        Tensor values = cases.target(dtype, shape).view();
        double[] drawn = cases.random
                .doubles(values.size(), -1, 1)
                .map(x -> x * Math.exp(9 * cases.random.nextDouble()))
                .toArray();
        values.copyFrom(Ops.cast(Tensor.of(drawn).reshape(shape), dtype));
        int axis = cases.random.nextInt(shape.length);
        return cases.oneIn(3)
                ? values.scaled(
                        axis,
                        cases.random.doubles(shape[axis]).toArray(),
                        cases.random.doubles(shape[axis]).toArray())
                : values;
    }

    private static double tolerance(DType dtype) {
        return dtype == FLOAT64 ? 1e-13 : dtype == FLOAT32 ? 1e-7 : dtype == FLOAT16 ? 1e-3 : 8e-3;
    }

    @Test
    void poolingTakesOnlyWhatTheMaskHas() {
        Cases.forSeeds(device, 200, cases -> {
            Pooling pooling = Pooling.values()[cases.pick(0, 0, 1, 2, 3)];
            long[] shape = cases.shape(3, cases.pick(60, 3000, 30_000));
            if (cases.oneIn(2)) {
                shape = new long[] {cases.pick(1, 3), cases.pick(1, 17, 130, 1100), cases.pick(1, 5, 33, 64)};
            }
            DrawnViews views = new DrawnViews(cases);
            DType dtype = views.dtype();
            Tensor x = pooling == Pooling.MEAN
                    ? reals(cases, shape)
                    : views.draw(dtype == DType.FLOAT8_E8M0 ? FLOAT32 : dtype, shape)
                            .view();
            int[] flags = cases.random
                    .ints(shape[0] * shape[1], 0, cases.pick(1, 2, 2, 9))
                    .toArray();
            Tensor mask = cases.target(
                            cases.oneIn(4)
                                    ? DType.FLOAT8_E4M3FN
                                    : cases.oneIn(2) ? DType.INT64 : cases.oneIn(2) ? DType.BOOL : FLOAT16,
                            Arrays.copyOf(shape, 2))
                    .view();
            mask.copyFrom(
                    Ops.cast(Tensor.of(flags).reshape(mask.shape()).as(FLOAT32).scaled(-1, -0.0), mask.dtype()));
            Tensor pooled = result(
                    cases,
                    out -> out == null ? Ops.pool(x, mask, pooling) : Ops.pool(x, mask.as(DType.BOOL), pooling, out));
            int width = (int) shape[2];
            List<List<Integer>> lines = linesOf(shape, 1).stream()
                    .map(line -> line.stream()
                            .filter(position -> flags[position / width] != 0)
                            .toList())
                    .toList();
            if (pooling == Pooling.MEAN) {
                double[] values = x.toDoubleArray();
                double[] means = pooled.toDoubleArray();
                for (int i = 0; i < means.length; i++) {
                    double mean = lines.get(i).stream()
                            .mapToDouble(position -> values[position])
                            .average()
                            .orElse(0);
                    assertEquals(
                            mean,
                            means[i],
                            tolerance(x.dtype()) * (Math.abs(mean) + (x.dtype() == FLOAT64 ? 1e4 : 1e-3)));
                }
                DrawnViews.assertSameValues(
                        Ops.pool(x.copy().to(Device.cpu()), mask.to(Device.cpu()), pooling), pooled);
                return;
            }
            Comparator<Integer> order = pooling == Pooling.MAX
                    ? order(x)
                    : pooling == Pooling.LAST ? Comparator.naturalOrder() : (_, _) -> 0;
            int[] winners =
                    lines.stream().mapToInt(line -> firstGreatest(line, order)).toArray();
            DrawnViews.assertSameValues(picked(x, winners, pooled.shape()), pooled);
        });
        assertRan("AcrossLines", "reduce_mean reduce_plain");
    }

    @Test
    void vectorsGetLengthOneWhateverTheirStrides() {
        Cases.forSeeds(device, 150, cases -> {
            long[] shape = cases.shape(cases.pick(1, 2, 2, 3), cases.pick(60, 3000, 30_000));
            int axis = cases.random.nextInt(shape.length);
            Tensor x = reals(cases, shape);
            Tensor unit = result(cases, out -> out == null ? Ops.l2Normalize(x, axis) : Ops.l2Normalize(x, axis, out));
            double[] values = x.toDoubleArray();
            double[] got = unit.toDoubleArray();
            for (List<Integer> line : linesOf(shape, axis)) {
                double norm = Math.sqrt(line.stream()
                        .mapToDouble(position -> values[position] * values[position])
                        .sum());
                line.forEach(at ->
                        assertEquals(values[at] / norm, got[at], tolerance(x.dtype()) * (Math.abs(got[at]) + 1e-4)));
            }
            Tensor inPlace = x.copy().to(Device.cpu());
            DrawnViews.assertSameValues(Ops.l2Normalize(inPlace, axis, inPlace), unit);
        });
        assertRan("AlongLines AcrossLines", "reduce_normalize reduce_32 reduce_64");
    }

    @Test
    void aJavaArrayIsPooledWhereItLiesWithTheSameBits() {
        float[] values = Ops.cast(Tensor.of(new Random(2).doubles(4 * 70 * 50).toArray()), FLOAT32)
                .toFloatArray();
        Tensor x =
                Tensor.viewOf(values, 4, 70, 50).slice(0, 1, 4).slice(2, 3, 50).flip(1);
        Tensor mask = Tensor.of(new Random(3).ints(3 * 70, 0, 4).toArray(), 3, 70);
        DrawnViews.assertSameValues(
                Ops.pool(x.copy().to(device), mask.to(device), Pooling.MEAN), Ops.pool(x, mask, Pooling.MEAN));
    }

    /** Huge terms swallow small ones and then cancel, so that any other order of the sum gives other bits. */
    @Test
    void aMeanIsSummedInOneOrderEverywhere() {
        Cases.forSeeds(device, 30, cases -> {
            int length = cases.pick(9, 27, 128, 300, 1100, 2500);
            int width = cases.pick(3, 32);
            float[] values = new float[length * width];
            int[] flags = cases.random.ints(length, 0, 5).toArray();
            float huge = 0x1p60f;
            int lastHuge = 0;
            for (int position = 0; position < length; position++) {
                boolean isHuge = flags[position] != 0 && cases.oneIn(4);
                for (int i = position * width; i < (position + 1) * width; i++) {
                    values[i] = isHuge ? huge : cases.random.nextInt(1, 100);
                }
                huge = isHuge ? -huge : huge;
                lastHuge = isHuge ? position : lastHuge;
            }
            flags[lastHuge] = huge < 0 ? 0 : flags[lastHuge];
            Tensor x = Tensor.viewOf(values, 1, length, width);
            Tensor mask = Tensor.of(flags, 1, length);
            Tensor means = Ops.pool(x, mask, Pooling.MEAN);
            for (DType dtype : List.of(FLOAT32, DType.BFLOAT16, FLOAT64)) {
                Tensor there = Ops.cast(x, dtype).to(device);
                Tensor read = dtype == FLOAT32 ? there : there.as(FLOAT32);
                DrawnViews.assertSameValues(means, Ops.pool(read, mask.to(device), Pooling.MEAN));
            }
        });
    }

    @Test
    void whatLiesUnderAZeroNeverCounts() {
        Tensor x = floats(new float[] {1, 2, 3, 6, NAN, INFINITY}, 1, 3, 2);
        Tensor mean = Ops.pool(x, ints(1, 1, 0).reshape(1, 3), Pooling.MEAN);
        assertArrayEquals(new float[] {2, 4}, mean.toFloatArray());
        assertArrayEquals(
                new float[] {0.4472f, 0.8944f}, Ops.l2Normalize(mean, -1).toFloatArray(), 5e-5f);
        for (Pooling pooling : Pooling.values()) {
            assertArrayEquals(
                    new float[2], Ops.pool(x, zeros(DType.BOOL, 1, 3), pooling).toFloatArray());
            assertArrayEquals(
                    new float[2],
                    Ops.pool(zeros(FLOAT32, 1, 0, 2), zeros(DType.BOOL, 1, 0), pooling)
                            .toFloatArray());
        }
    }

    @Test
    void nothingOverflowsOrUnderflowsOnTheWay() {
        Tensor halves = Ops.cast(floats(new float[] {300, 400}), FLOAT16);
        assertArrayEquals(
                new float[] {0.6001f, 0.7998f}, Ops.l2Normalize(halves, 0).toFloatArray(), 5e-5f);
        Tensor many = Tensor.full(device, FLOAT16, Scalar.of(200), 1, 512, 1);
        assertArrayEquals(
                new float[] {200}, Ops.pool(many, many.squeeze(2), Pooling.MEAN).toFloatArray());
        for (float unit : new float[] {Float.MIN_VALUE, 0x1p125f}) {
            assertArrayEquals(
                    new float[] {0.6f, -0.8f},
                    Ops.l2Normalize(floats(new float[] {3 * unit, -4 * unit}), 0)
                            .toFloatArray());
        }
        for (double unit : new double[] {Double.MIN_VALUE, 0x1p1021}) {
            Tensor x = Tensor.of(new double[] {3 * unit, -4 * unit}).to(device);
            assertArrayEquals(new double[] {0.6, -0.8}, Ops.l2Normalize(x, 0, x).toDoubleArray());
        }
        assertArrayEquals(new double[3], Ops.l2Normalize(zeros(FLOAT64, 3), 0).toDoubleArray());
        assertArrayEquals(new float[3], Ops.l2Normalize(zeros(FLOAT32, 3), 0).toFloatArray());
        Tensor huge = Tensor.full(device, FLOAT32, Scalar.of(Float.MAX_VALUE), 1, 4, 1);
        assertArrayEquals(
                new float[] {Float.MAX_VALUE},
                Ops.pool(huge, huge.squeeze(2), Pooling.MEAN).toFloatArray());
    }

    @Test
    void aNanWinsAndZerosAreEqual() {
        Tensor x = floats(
                new float[] {1, NAN, INFINITY, -NAN, -0f, 0, -1, 0, -INFINITY, -INFINITY, -INFINITY, -INFINITY}, 3, 4);
        for (Tensor values :
                List.of(x, x.as(FLOAT64), x.unsqueeze(2).broadcastTo(3, 4, 40).copy())) {
            Tensor places = Ops.argmax(values, 1);
            Tensor greatest = Ops.max(values, 1);
            assertArrayEquals(new long[] {1, 0, 0}, (values.rank() == 3 ? places.select(1, 7) : places).toLongArray());
            assertArrayEquals(
                    new double[] {NAN, -0.0, -INFINITY},
                    (values.rank() == 3 ? greatest.select(1, 7) : greatest).toDoubleArray());
        }
    }

    @Test
    void positionsAreNumberedInOnePass() {
        Cases.forSeeds(device, 30, cases -> {
            long[] shape = cases.shape(2, 5000);
            int[] flags = cases.random.ints(Oracle.count(shape), 0, 3).toArray();
            Tensor mask = cases.target(cases.oneIn(2) ? DType.UINT8 : DType.INT64, shape)
                    .view();
            mask.copyFrom(Ops.cast(Tensor.of(flags).reshape(shape), mask.dtype()));
            long[] expected = new long[flags.length];
            for (List<Integer> line : linesOf(shape, 1)) {
                long next = 0;
                for (int position : line) {
                    expected[position] = flags[position] == 0 ? 0 : next++;
                }
            }
            ran.clear();
            Tensor ids = new Batch(mask, mask).positionIds();
            assertEquals(1, ran.size());
            assertArrayEquals(expected, ids.toLongArray());
        });
    }

    @Test
    void badArgumentsAreRefused() {
        refused("axis 1 of shape [2, 0] is empty", () -> Ops.argmax(zeros(FLOAT32, 2, 0), 1));
        refused("is empty", () -> Ops.max(zeros(FLOAT32, 0, 0), 0));
        assertEquals(0, Ops.max(zeros(FLOAT32, 0, 2), 1).size());
        refused("a scalar has no axes", () -> Ops.max(zeros(FLOAT32), 0));
        refused("complex64 is not supported", () -> Ops.max(zeros(DType.COMPLEX64, 2), 0));
        refused("int32 is not a float", () -> Ops.l2Normalize(ints(1), 0));
        refused(
                "[items, length, width] and [items, length]",
                () -> Ops.pool(zeros(FLOAT32, 2, 3, 4), zeros(DType.BOOL, 2, 4), Pooling.MAX));
        refused("over 2^30 lines", () -> Ops.max(ints(1).broadcastTo(1L << 31, 1), 1));
        Tensor x = zeros(FLOAT32, 2, 2);
        refused("overlaps input 0", () -> Ops.max(x, 0, x.select(0, 0)));
        refused("overlaps input 0", () -> Ops.l2Normalize(x.gather(0, ints(1, 0)), 0, x));
    }
}
