package dev.tilework.cuda;

import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;

import dev.tilework.DType;
import dev.tilework.Device;
import dev.tilework.Ops;
import dev.tilework.Padding;
import dev.tilework.Tensor;
import dev.tilework.conformance.Cases;
import dev.tilework.conformance.OnDevice;
import dev.tilework.internal.inspect.Inspector;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

/** Each path through the sheet kernels is taken by the job that it is for, and gives the CPU's bytes. */
class SheetsTest extends OnDevice {
    @Test
    void smallElementsArePackedIntoWordsInALargeCopy() {
        UnaryOperator<Tensor> pad = pixels -> Ops.pad(pixels, Padding.lastAxisFirst(0, 0, 2, 3));
        Cases.onTinyDevice(device, () -> {
            check("sheet_copy: 1 sheet in elements", DType.UINT8, pad, 61, 47, 3);
            check("sheet_copy: 1 sheet in words", DType.UINT8, pad, 161, 147, 3);
            check("sheet_copy: 1 sheet in words", DType.FLOAT16, pixels -> pixels.permute(2, 0, 1), 161, 147, 3);
        });
    }

    @Test
    void conversionsGoInElements() {
        check(
                "sheet_convert_32: 1 sheet in elements",
                DType.UINT8,
                pixels -> pixels.permute(2, 0, 1).as(DType.FLOAT32),
                61,
                47,
                3);
    }

    @Test
    void manyAlignedColumnsAreReadInVectors() {
        check(
                "sheet_copy: 1 sheet in vectors",
                DType.FLOAT32,
                columns -> Ops.stack(
                        IntStream.range(0, 40)
                                .mapToObj(i -> columns.slice(0, i, i + 1).reshape(-1))
                                .toList(),
                        1),
                40,
                512);
    }

    @Test
    void transposesPassThroughTiles() {
        check("sheet_copy: 1 sheet in tiles", DType.UINT8, matrix -> matrix.permute(1, 0), 301, 203);
        check(
                "sheet_convert_64: 1 sheet in tiles",
                DType.INT64,
                matrix -> matrix.permute(1, 0).as(DType.FLOAT32),
                301,
                203);
    }

    private void check(String expected, DType dtype, UnaryOperator<Tensor> job, long... shape) {
        Tensor input = new Cases(device, 1).sample(dtype, shape, false).view();
        byte[] right = job.apply(input.to(Device.cpu())).toByteArray();
        Inspector.PlanSummary launch = Inspector.watch(
                        device,
                        () -> assertArrayEquals(right, job.apply(input).copy().toByteArray()))
                .getFirst();
        assertEquals(expected, launch.routine() + ": " + launch.tiling());
    }
}
