package dev.tilework.conformance;

import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;
import static org.junit.jupiter.api.Assumptions.assumeFalse;

import dev.tilework.DType;
import dev.tilework.Device;
import dev.tilework.Ops;
import dev.tilework.Padding;
import dev.tilework.Scalar;
import dev.tilework.Tensor;
import dev.tilework.io.Npy;
import java.io.IOException;
import java.lang.foreign.Arena;
import java.lang.foreign.ValueLayout;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Rows and planes of a few elements, for which the CPU generates code. */
@Tag("loops")
class ShortRowsTest extends OnDevice {
    private static final List<DType> JAVAS = List.of(
            DType.INT8,
            DType.UINT8,
            DType.INT16,
            DType.UINT16,
            DType.INT32,
            DType.UINT32,
            DType.INT64,
            DType.FLOAT16,
            DType.BFLOAT16,
            DType.FLOAT32,
            DType.FLOAT64);

    private void checkPad(Cases cases, Oracle values, Tensor view, long[] inner) {
        long[] amounts = Arrays.copyOf(inner, 2 * view.rank());
        Padding.Mode mode = Padding.Mode.values()[cases.random.nextInt(Padding.Mode.values().length)];
        DType dtype = view.dtype();
        Padding padding = Padding.lastAxisFirst(amounts).withMode(mode);
        Scalar one = Scalar.of(1);
        Oracle expected =
                values.pad(amounts, mode, Tensor.full(Device.cpu(), dtype, one).toByteArray());
        cases.check(
                expected,
                dtype,
                out -> mode == Padding.Mode.CONSTANT
                        ? out == null ? Ops.pad(view, padding, one) : Ops.pad(view, padding, one, out)
                        : out == null ? Ops.pad(view, padding) : Ops.pad(view, padding, out));
    }

    @Test
    void smallMapsArePaddedInEveryMode() {
        Cases.forSeeds(device, 60, cases -> {
            long[] shape = {cases.random.nextInt(2, 150), cases.random.nextInt(3, 12), cases.random.nextInt(3, 12)};
            Cases.Sample maps = cases.sample(cases.dtype(), shape, cases.oneIn(5));
            checkPad(
                    cases,
                    maps.values(),
                    maps.view(),
                    cases.random.longs(4, 0, 3).toArray());
        });
        assertRan("RowLoop", "sheet_copy");
    }

    @Test
    void channelsLastMapsArePadded() {
        Cases.forSeeds(device, 30, cases -> {
            long[] shape = {2, cases.random.nextInt(3, 40), cases.random.nextInt(9, 30), cases.random.nextInt(20, 40)};
            Cases.Sample maps = cases.sample(cases.dtype(), shape, false);
            Tensor view = maps.view().permute(0, 3, 1, 2);
            Oracle values = Oracle.generate(
                    view.shape(), maps.values().size(), at -> maps.values().at(at[0], at[2], at[3], at[1]));
            checkPad(cases, values, view, cases.random.longs(4, 1, 3).toArray());
        });
        assertRan("Transposer", "sheet_copy");
    }

    @Test
    void manyNarrowColumnsAreJoined() {
        Cases.forSeeds(device, 40, cases -> {
            DType dtype = cases.dtype();
            long rows = cases.pick(3, 100, 1500);
            List<Cases.Sample> columns = Stream.generate(() ->
                            cases.sample(dtype, new long[] {rows, cases.random.nextInt(1, 6)}, false))
                    .limit(cases.random.nextInt(8, 30))
                    .toList();
            List<Tensor> views = columns.stream().map(Cases.Sample::view).toList();
            cases.check(
                    Oracle.concat(columns.stream().map(Cases.Sample::values).toList(), 1),
                    dtype,
                    out -> out == null ? Ops.concat(views, 1) : Ops.concat(views, 1, out));
        });
        assertRan("RowLoop", "scatter");
    }

    /** The inputs are random bits, so they have NaNs, infinities and values that overflow. */
    @Test
    void convertedColumnsHaveTheBitsOfTheirSteps() {
        Cases.forSeeds(device, 120, cases -> {
            DType dtype = JAVAS.get(cases.random.nextInt(JAVAS.size()));
            long rows = cases.random.nextInt(2, 100);
            List<Tensor> columns = new ArrayList<>();
            for (int i = cases.random.nextInt(2, 5); i > 0; i--) {
                int width = cases.random.nextInt(1, 5);
                DType stored = JAVAS.get(cases.random.nextInt(JAVAS.size()));
                Tensor column = cases.sample(stored, new long[] {rows, width}, false)
                        .view()
                        .as(dtype);
                boolean scales = dtype.name().startsWith("FLOAT") && cases.oneIn(2);
                columns.add(
                        scales
                                ? column.normalized(
                                        1,
                                        cases.random.doubles(width, -9, 9).toArray(),
                                        cases.random.doubles(width, 1, 9).toArray())
                                : column);
            }
            DrawnViews.assertSameValues(
                    Ops.concat(columns.stream().map(Tensor::copy).toList(), 1), Ops.concat(columns, 1));
        });
        assertRan("RowLoop", "sheet_convert_32 sheet_convert_64");
    }

    /** Several such planes share a tile, and the last tile has fewer. */
    @Test
    void smallPlanesAreScaledAlongEachAxis() {
        Cases.forSeeds(device, 60, cases -> {
            long[] shape = {cases.random.nextInt(2, 90), cases.random.nextInt(2, 9), cases.random.nextInt(17, 50)};
            int step = cases.random.nextInt(1, 3);
            long[] stored = {shape[0], shape[1] + 1, shape[2] * step + 1};
            int[] values = cases.random
                    .ints(stored[0] * stored[1] * stored[2], -999, 999)
                    .toArray();
            int axis = cases.random.nextInt(3);
            double[] factors =
                    cases.random.ints(shape[axis], 1, 99).asDoubleStream().toArray();
            Tensor view = Tensor.of(values, stored)
                    .to(device)
                    .slice(1, 1, stored[1])
                    .slice(2, 1, stored[2], step)
                    .as(cases.oneIn(2) ? DType.FLOAT32 : DType.FLOAT64)
                    .scaled(axis, factors, factors);
            double[] expected = new double[(int) view.size()];
            Arrays.setAll(expected, i -> {
                long[] at = {i / shape[2] / shape[1], i / shape[2] % shape[1], i % shape[2]};
                int value = values[(int) ((at[0] * stored[1] + at[1] + 1) * stored[2] + at[2] * step + 1)];
                return (value + 1) * factors[(int) at[axis]];
            });
            Tensor padded = Ops.pad(view, Padding.lastAxisFirst(0, 1, 0, 1));
            assertArrayEquals(
                    expected, padded.slice(1, 0, shape[1]).slice(2, 0, shape[2]).toDoubleArray());
        });
        assertRan("Passes", "sheet_convert_32 sheet_convert_64");
    }

    /** Each kind of memory in each place has code of its own. */
    @Test
    void planesOfEveryKindOfMemoryAreStacked(@TempDir Path folder) throws IOException {
        assumeFalse(device.isCuda());
        int[] values = IntStream.range(0, 1001).toArray();
        Path file = folder.resolve("plane.npy");
        Npy.write(file, Tensor.of(values));
        try (Arena confined = Arena.ofConfined()) {
            List<Tensor> kinds = List.of(
                    Tensor.of(values),
                    Tensor.viewOf(values, values.length),
                    Npy.map(file),
                    Tensor.wrap(confined.allocateFrom(ValueLayout.JAVA_INT, values), DType.INT32, values.length));
            Cases.forSeeds(device, 40, cases -> {
                int count = cases.random.nextInt(2, 12);
                List<Tensor> planes = IntStream.range(0, count)
                        .mapToObj(i -> kinds.get(cases.random.nextInt(4)).slice(0, i, i + 900))
                        .toList();
                int[] expected = IntStream.range(0, 900 * count)
                        .map(at -> at / count + at % count)
                        .toArray();
                assertArrayEquals(expected, Ops.stack(planes, 1).toIntArray());
            });
        }
        assertRan("RowLoop Copier", "");
    }

    @Test
    void manyShortAxesArePermuted() {
        Cases.forSeeds(device, 40, cases -> {
            long[] shape = cases.random.longs(cases.random.nextInt(5, 8), 2, 7).toArray();
            Cases.Sample sample = cases.sample(cases.dtype(), shape, false);
            List<Integer> order = new ArrayList<>(
                    IntStream.range(0, shape.length).boxed().toList().reversed());
            Collections.swap(order, cases.random.nextInt(shape.length), cases.random.nextInt(shape.length));
            Tensor view =
                    sample.view().permute(order.stream().mapToInt(axis -> axis).toArray());
            Oracle expected = Oracle.generate(
                    view.shape(),
                    sample.values().size(),
                    at -> sample.values()
                            .at(IntStream.range(0, at.length)
                                    .mapToLong(axis -> at[order.indexOf(axis)])
                                    .toArray()));
            assertArrayEquals(expected.bytes(), view.copy().toByteArray());
        });
        assertRan("Transposer", "sheet_copy");
    }

    @Test
    void codeIsGeneratedOnlyForAPatternThatKeepsComing() {
        assumeFalse(device.isCuda());
        List<Tensor> columns = List.of(
                Tensor.of(new int[] {1, 2, 3}, 3, 1).as(DType.FLOAT32).scaled(2, 0.25),
                Tensor.of(new float[] {7, 8, 9}, 3, 1));
        // The code takes over when the JIT has compiled it, which no test can wait for a fixed time to see.
        for (int i = 0; i < 5_000_000 && (ran.isEmpty() || !ran.getLast().equals("RowLoop")); i++) {
            try (Tensor joined = Ops.concat(columns, 1)) {
                assertArrayEquals(new float[] {2.25f, 7, 4.25f, 8, 6.25f, 9}, joined.toFloatArray());
            }
        }
        int first = ran.indexOf("RowLoop");
        assertTrue(first > 1000, "first at " + first);
    }
}
