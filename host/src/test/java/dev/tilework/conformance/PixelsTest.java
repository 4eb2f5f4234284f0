package dev.tilework.conformance;

import static org.junit.jupiter.api.Assertions.assertArrayEquals;

import dev.tilework.DType;
import dev.tilework.Ops;
import dev.tilework.Padding;
import dev.tilework.Tensor;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Rows of pixels, long enough for the loops that rearrange several at a time, and of every length modulo those. */
@Tag("loops")
class PixelsTest extends OnDevice {
    private static DType narrowType(Cases cases) {
        return List.of(DType.UINT8, DType.UINT8, DType.FLOAT16, DType.INT32, DType.INT64)
                .get(cases.random.nextInt(5));
    }

    private static void checkCopy(Cases cases, Oracle expected, Tensor view) {
        cases.check(expected, view.dtype(), out -> out == null ? view.copy() : Ops.cast(view, view.dtype(), out));
    }

    @Test
    void channelsAreSwappedDroppedRepeatedAndMirrored() {
        Cases.forSeeds(device, 200, cases -> {
            DType dtype = narrowType(cases);
            long height = cases.pick(1, 3);
            long width = cases.random.nextInt(40, cases.pick(130, 9000));
            int stored = cases.pick(1, 2, 3, 3, 4, 5);
            Cases.Sample image = cases.sample(dtype, new long[] {height, width, stored}, cases.oneIn(5));
            int kept = cases.oneIn(3) ? 1 + cases.random.nextInt(stored) : stored;
            int channels = kept == 1 ? cases.pick(1, 1, 3) : kept;
            boolean swaps = cases.oneIn(2);
            boolean mirrors = cases.oneIn(2);
            boolean planar = cases.oneIn(2);
            Tensor view = image.view().slice(2, 0, kept).broadcastTo(height, width, channels);
            view = swaps ? view.flip(2) : view;
            view = mirrors ? view.flip(1) : view;
            view = planar ? view.permute(2, 0, 1) : view;
            Oracle expected = Oracle.generate(view.shape(), image.values().size(), at -> {
                long x = at[planar ? 2 : 1];
                long channel = Math.min(at[planar ? 0 : 2], kept - 1);
                return image.values()
                        .at(at[planar ? 1 : 0], mirrors ? width - 1 - x : x, swaps ? kept - 1 - channel : channel);
            });
            checkCopy(cases, expected, view);
        });
        assertRan("RowLoop Copier", "sheet_copy");
    }

    @Test
    void planesBecomePixels() {
        Cases.forSeeds(device, 200, cases -> {
            DType dtype = narrowType(cases);
            int count = cases.pick(2, 3, 4, 2, 3, 4, 5, 9, 19, 600);
            long[] shape = {cases.pick(1, 2), cases.random.nextInt(40, cases.pick(130, Math.max(20_000 / count, 60)))};
            if (cases.oneIn(2)) {
                Cases.Sample planes = cases.sample(dtype, new long[] {count, shape[0], shape[1]}, cases.oneIn(5));
                Tensor view = planes.view().permute(1, 2, 0);
                checkCopy(
                        cases,
                        Oracle.generate(
                                view.shape(),
                                planes.values().size(),
                                at -> planes.values().at(at[2], at[0], at[1])),
                        view);
                return;
            }
            List<Cases.Sample> planes = Stream.generate(() -> cases.sample(dtype, shape, false))
                    .limit(count)
                    .toList();
            List<Tensor> inputs = planes.stream().map(Cases.Sample::view).toList();
            cases.check(
                    Oracle.stack(planes.stream().map(Cases.Sample::values).toList(), 2),
                    dtype,
                    out -> out == null ? Ops.stack(inputs, 2) : Ops.stack(inputs, 2, out));
        });
        assertRan("RowLoop Transposer", "sheet_copy");
    }

    @Test
    void quarterTurnsSpanSeveralTiles() {
        Cases.forSeeds(device, 24, cases -> {
            int longer = cases.random.nextInt(500, 1200);
            int shorter = cases.random.nextInt(5, cases.pick(20, 150));
            long[] shape = cases.oneIn(2) ? new long[] {longer, shorter} : new long[] {shorter, longer};
            Cases.Sample image = cases.sample(narrowType(cases), shape, false);
            int flipped = cases.random.nextInt(2);
            Tensor view = image.view().flip(flipped).permute(1, 0);
            checkCopy(
                    cases,
                    Oracle.generate(
                            view.shape(),
                            image.values().size(),
                            at -> flipped == 0
                                    ? image.values().at(shape[0] - 1 - at[1], at[0])
                                    : image.values().at(at[1], shape[1] - 1 - at[0])),
                    view);
        });
        assertRan("Transposer", "sheet_copy");
    }

    /** The scale's axis may be the channels, the rows or the columns, before or after a transpose. */
    @Test
    void eachElementIsNormalisedByItsOwnEntry() {
        Cases.forSeeds(device, 60, cases -> {
            long[] shape = {cases.pick(1, 2, 37), cases.random.nextInt(20, 400), cases.pick(1, 3, 4, 21)};
            Cases.Sample image = cases.sample(DType.UINT8, shape, cases.oneIn(4));
            int axis = cases.pick(0, 1, 2, 2);
            double[] mean = cases.random.doubles(shape[axis], 0, 255).toArray();
            double[] std = cases.random.doubles(shape[axis], 1, 99).toArray();
            boolean planar = cases.oneIn(2);
            Tensor normalised = image.view().as(DType.FLOAT32).normalized(axis, mean, std);
            Tensor view = planar ? normalised.permute(2, 0, 1) : normalised;
            checkCopy(
                    cases,
                    Oracle.generate(view.shape(), Float.BYTES, at -> {
                        long[] index = planar ? new long[] {at[1], at[2], at[0]} : at;
                        int entry = (int) index[axis];
                        float value = (Byte.toUnsignedInt(image.values().at(index)[0]) - (float) mean[entry])
                                * (float) (1 / std[entry]);
                        return ByteBuffer.allocate(Float.BYTES)
                                .order(ByteOrder.LITTLE_ENDIAN)
                                .putFloat(value)
                                .array();
                    }),
                    view);
        });
        assertRan("RowLoop Passes Transposer", "sheet_convert_32");
    }

    @Test
    void aPaddedPermutationOfShortAxesIsConverted() {
        Tensor reversed = Tensor.of(IntStream.range(0, 14 * 14 * 20 * 8).toArray(), 20, 8, 14, 14)
                .to(device)
                .permute(1, 3, 2, 0);
        Padding border = Padding.lastAxisFirst(1, 2, 1, 1).withMode(Padding.Mode.EDGE);
        Tensor padded = Ops.pad(reversed.as(DType.FLOAT32), border);
        assertRan("Passes", "sheet_convert_32");
        assertArrayEquals(Ops.pad(Ops.cast(reversed, DType.FLOAT32), border).toByteArray(), padded.toByteArray());
    }

    /** A long tensor is looked up, and a short one is worked out. */
    @ParameterizedTest
    @CsvSource({"BFLOAT16, FLOAT8_E4M3FN", "FLOAT16, BFLOAT16", "INT16, FLOAT16", "FLOAT16, UINT8"})
    void everySixteenBitCodeCastsAlikeInLongAndShortTensors(DType from, DType to) {
        short[] codes = new short[1 << 16];
        IntStream.range(0, codes.length).forEach(code -> codes[code] = (short) code);
        Tensor all = Tensor.of(codes, from).to(device);
        List<Tensor> halves = Ops.split(all, 0, 1 << 15, 1 << 15).stream()
                .map(half -> Ops.cast(half, to))
                .toList();
        byte[] expected = Ops.concat(halves, 0).toByteArray();
        Cases.onTinyDevice(
                device, () -> assertArrayEquals(expected, Ops.cast(all, to).toByteArray()));
        assertRan("RowLoop Passes", "dense_convert_32");
    }
}
