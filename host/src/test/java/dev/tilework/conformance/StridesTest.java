package dev.tilework.conformance;

import static org.junit.jupiter.api.Assertions.assertArrayEquals;

import dev.tilework.DType;
import dev.tilework.Device;
import dev.tilework.Ops;
import dev.tilework.Padding;
import dev.tilework.Tensor;
import dev.tilework.internal.layout.Shapes;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

/** Views at the edge of what a kernel's loops hold: many axes, and strides of many megabytes. */
class StridesTest extends OnDevice {
    @Test
    void eightPermutedAxes() {
        Cases.forSeeds(device, 24, cases -> {
            DType from = cases.oneIn(2) ? DType.UINT8 : DType.INT64;
            long[] shape = cases.random.longs(8, 3, cases.pick(4, 6)).toArray();
            List<Integer> axes = new ArrayList<>(IntStream.range(0, 8).boxed().toList());
            Collections.shuffle(axes, cases.random);
            check(
                    cases.sample(from, shape, false).view(),
                    tensor ->
                            tensor.permute(axes.stream().mapToInt(axis -> axis).toArray()));
        });
    }

    /** A GPU's sheets unroll the loops that they have no axis for, and leave this many to the general kernels. */
    @Test
    void moreLoopsThanASheetUnrolls() {
        long[] shape = {5, 5, 5, 5, 5, 5, 5, 5};
        for (DType from : List.of(DType.FLOAT32, DType.UINT8, DType.INT64)) {
            Tensor input =
                    new Cases(device, 1).sample(from, shape, false).view().permute(7, 6, 5, 4, 3, 2, 1, 0);
            Tensor everyOther = Tensor.empty(device, DType.FLOAT32, Shapes.with(shape, 7, 10))
                    .slice(7, 0, 10, 2);
            Ops.cast(input, DType.FLOAT32, everyOther);
            assertArrayEquals(Ops.cast(input.copy(), DType.FLOAT32).toByteArray(), everyOther.toByteArray());
        }
        assertRan("Passes", "pure_copy convert_32 convert_64");
    }

    @Test
    void rowsThatLieFarApart() {
        Tensor storage = Tensor.empty(device, DType.UINT8, 5, (1 << 26) + 64);
        Cases.forSeeds(device, 12, cases -> {
            int width = cases.pick(1, 12, 160, 2048);
            long start = cases.random.nextInt(17);
            Tensor rows = storage.slice(1, start, start + width);
            Tensor values = cases.sample(DType.UINT8, rows.shape(), false).view();
            rows.copyFrom(values.permute(1, 0).copy().permute(1, 0));
            assertArrayEquals(values.toByteArray(), rows.toByteArray());
            check(rows, tensor -> tensor.permute(1, 0));
            check(rows, tensor -> Ops.concat(List.of(tensor, tensor), 1));
            check(
                    rows,
                    tensor -> Ops.pad(tensor, Padding.lastAxisFirst(1, 2, 1, 1).withMode(Padding.Mode.EDGE)));
        });
    }

    /** The job, alone and with a cast, gives what it gives on a dense copy on the CPU. */
    private static void check(Tensor input, UnaryOperator<Tensor> job) {
        Tensor expected = job.apply(input.copy().to(Device.cpu())).copy();
        assertArrayEquals(expected.toByteArray(), job.apply(input).copy().toByteArray());
        assertArrayEquals(
                Ops.cast(expected, DType.FLOAT32).toByteArray(),
                job.apply(input.as(DType.FLOAT32)).copy().toByteArray());
    }
}
