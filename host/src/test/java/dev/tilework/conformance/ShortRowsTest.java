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
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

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
        assertRan("RowLoop", "convert_32 convert_64");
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
