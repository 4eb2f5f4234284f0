package dev.tilework.conformance;

import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertSame;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.tilework.Batch;
import dev.tilework.Collation;
import dev.tilework.Collation.Side;
import dev.tilework.DType;
import dev.tilework.Ops;
import dev.tilework.Padding;
import dev.tilework.Scalar;
import dev.tilework.Tensor;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

@Tag("loops")
class BatchTest extends OnDevice {
    @Test
    void everyAxisIsPaddedOrCropped() {
        Cases.forSeeds(device, 80, cases -> {
            int rank = cases.pick(0, 1, 2, 3);
            List<Cases.Sample> items = new ArrayList<>();
            for (int i = cases.pick(1, 2, 7); i > 0; i--) {
                items.add(
                        cases.sample(DType.INT16, cases.random.longs(rank, 0, 9).toArray(), cases.oneIn(2)));
            }
            long[] wanted = cases.random.longs(rank, -1, 9).toArray();
            int placement = cases.random.nextInt(3);
            boolean cutLeft = cases.oneIn(2);
            Collation sized = Collation.toShape(wanted).withValue(Scalar.of(9));
            Collation base = LongStream.of(wanted).allMatch(length -> length < 0)
                    ? sized
                    : sized.truncateOn(cutLeft ? Side.LEFT : Side.RIGHT);
            Collation how = placement == 2 ? base.centred() : base.padOn(placement == 1 ? Side.LEFT : Side.RIGHT);
            List<Oracle> values = new ArrayList<>();
            List<Oracle> masks = new ArrayList<>();
            for (Cases.Sample item : items) {
                long[] amounts = new long[2 * rank];
                for (int axis = 0; axis < rank; axis++) {
                    int at = axis;
                    long room = wanted[axis] >= 0
                            ? wanted[axis]
                            : items.stream()
                                    .mapToLong(other -> other.values().shape()[at])
                                    .max()
                                    .orElseThrow();
                    long missing = room - item.values().shape()[axis];
                    long before =
                            missing < 0 ? (cutLeft ? missing : 0) : placement == 2 ? missing / 2 : placement * missing;
                    amounts[2 * (rank - 1 - axis)] = before;
                    amounts[2 * (rank - 1 - axis) + 1] = missing - before;
                }
                values.add(item.values().pad(amounts, Padding.Mode.CONSTANT, new byte[] {9, 0}));
                masks.add(Oracle.generate(item.values().shape(), 1, _ -> new byte[] {1})
                        .pad(amounts, Padding.Mode.CONSTANT, new byte[1]));
            }
            List<Tensor> inputs = items.stream().map(Cases.Sample::view).toList();
            cases.check(
                    Oracle.stack(values, 0),
                    DType.INT16,
                    out -> out == null ? Ops.padAndStack(inputs, how) : Ops.padAndStack(inputs, how, out));
            Batch batch = Ops.collate(inputs, how);
            assertArrayEquals(batch.values().shape(), batch.mask().shape());
            assertArrayEquals(Oracle.stack(masks, 0).bytes(), batch.mask().toByteArray());
        });
    }

    @Test
    void javaRowsGiveWhatTensorsGive() {
        Cases.forSeeds(device, 100, cases -> {
            int[][] rows = new int[cases.pick(1, 3, 40)][];
            int longest = cases.pick(1, 9, 300, 5000);
            Arrays.setAll(
                    rows,
                    _ -> cases.random.ints(cases.random.nextInt(longest + 1)).toArray());
            long[][] wide = Stream.of(rows)
                    .map(row -> IntStream.of(row).asLongStream().toArray())
                    .toArray(long[][]::new);
            DrawnViews draw = new DrawnViews(cases);
            Collation how = (cases.oneIn(4)
                            ? Collation.toShape(cases.pick(300, 7))
                            : Collation.toMultipleOf(cases.pick(1, 8)).atMost(cases.pick(0, 100, 9000)))
                    .truncateOn(cases.oneIn(2) ? Side.LEFT : Side.RIGHT)
                    .withValue(Scalar.of(1))
                    .withMask(cases.oneIn(2) ? DType.INT64 : cases.oneIn(2) ? DType.BOOL : DType.FLOAT16);
            how = cases.oneIn(3) ? how.centred() : how.padOn(cases.oneIn(2) ? Side.LEFT : Side.RIGHT);
            how = cases.oneIn(3) ? how : how.as(cases.oneIn(2) ? DType.INT64 : draw.dtype());
            boolean longs = cases.oneIn(2);
            Batch expected = Ops.collate(
                    IntStream.range(0, rows.length)
                            .mapToObj(i -> longs ? Tensor.of(wide[i]) : Tensor.of(rows[i]))
                            .toList(),
                    how);
            Batch out = new Batch(
                    cases.target(expected.values().dtype(), expected.values().shape())
                            .view(),
                    cases.target(expected.mask().dtype(), expected.mask().shape())
                            .view());
            assertSame(out, longs ? Ops.collate(wide, how, out) : Ops.collate(rows, how, out));
            for (Batch batch : List.of(out, longs ? Ops.collate(wide, how) : Ops.collate(rows, how))) {
                DrawnViews.assertSameValues(expected.values(), batch.values());
                DrawnViews.assertSameValues(expected.mask(), batch.mask());
            }
        });
        assertTrue(device.isCuda() || ran.contains("RaggedWriter"));
    }

    @Test
    void theCapComesAfterRoundingUp() {
        Collation capped = Collation.toLongest().atMost(8).truncateOn(Side.RIGHT);
        assertEquals(
                5,
                Ops.collate(new int[][] {new int[3], new int[5]}, capped)
                        .values()
                        .shape()[1]);
        assertEquals(
                8,
                Ops.collate(new int[][] {new int[3], new int[20]}, capped)
                        .values()
                        .shape()[1]);
        assertEquals(
                12,
                Ops.collate(new int[][] {new int[9]}, Collation.toMultipleOf(8).atMost(12))
                        .values()
                        .shape()[1]);
        refused(
                "input 1 has length 20, over the batch's 8",
                () -> Ops.collate(
                        new int[][] {{}, new int[20]}, Collation.toLongest().atMost(8)));
    }

    @Test
    void theFillIsInTheResultsDtype() {
        Collation how = Collation.toLength(2).as(DType.INT64).withValue(Scalar.of(1L << 40));
        assertArrayEquals(
                new long[] {-3, 1L << 40},
                Ops.collate(new int[][] {{-3}}, how).values().toLongArray());
        refused("uint8 cannot hold", () -> Ops.padAndStack(List.of(ints(1)), how.as(DType.UINT8)));
    }

    @Test
    void contradictionsAndBadItemsAreRefused() {
        refused(
                "contradicts padOn",
                () -> Collation.toLongest().padOn(Side.RIGHT).centred());
        refused("contradicts centred", () -> Collation.toLongest().centred().padOn(Side.LEFT));
        refused("atMost(4) contradicts toLength(8)", () -> Collation.toLength(8).atMost(4));
        refused("toShape", () -> Collation.toShape(3, -1).atMost(4));
        refused("toShape", () -> Collation.toShape(3, -1).alongAxis(1));
        refused("is -2", () -> Collation.toShape(-2));
        refused("is -1", () -> Collation.toLongest().atMost(-1));
        List<Tensor> item = List.of(zeros(DType.INT8, 3, 5));
        refused(
                "padAndStack: input 0 has shape [3, 5], but toShape was given [-1]",
                () -> Ops.padAndStack(item, Collation.toShape(-1)));
        refused("length 5 on axis 1, over the batch's 4", () -> Ops.padAndStack(item, Collation.toShape(3, 4)));
        refused("complex", () -> Ops.padAndStack(item, Collation.toLongest().as(DType.COMPLEX64)));
        refused("row 1 is null", () -> Ops.collate(new int[][] {{}, null}, Collation.toLongest()));
        refused("no inputs", () -> Ops.collate(new long[0][], Collation.toLongest()));
    }

    @Test
    void aBadOutputIsLeftAsItWas() {
        Tensor values = ints(7, 7).reshape(1, 2);
        refused(
                "out 1 is bool [1, 3]",
                () -> Ops.collate(
                        new int[][] {{1, 2}}, Collation.toLongest(), new Batch(values, zeros(DType.BOOL, 1, 3))));
        assertArrayEquals(new int[] {7, 7}, values.toIntArray());
    }

    @Test
    void theMaskGivesLengthsPositionsAndItems() {
        Batch batch = Ops.collate(
                List.of(ints(5, 6), ints(), ints(7, 8, 9)),
                Collation.toLength(4).centred().withMask(DType.FLOAT16));
        assertArrayEquals(new long[] {2, 0, 3}, batch.lengths());
        Tensor positions = batch.positionIds();
        assertEquals(device, positions.device());
        assertArrayEquals(new long[] {0, 0, 1, 0, 0, 0, 0, 0, 0, 1, 2, 0}, positions.toLongArray());
        Tensor output = batch.values().unsqueeze(2).broadcastTo(3, 4, 2);
        assertEquals("[[5, 5, 6, 6], [], [7, 7, 8, 8, 9, 9]]", text(batch.unpad(output)));
        assertEquals("[[5, 6, 5, 6], [], [7, 8, 9, 7, 8, 9]]", text(batch.unpad(output.permute(0, 2, 1), -1)));

        refused("the output has shape [3, 5], but the mask has [3, 4]", () -> batch.unpad(zeros(DType.INT8, 3, 5)));
        Tensor holed = ints(1, 0, 1).reshape(1, 3);
        refused("has a gap", () -> new Batch(holed, holed).unpad(holed));
        refused("this needs one of [items, length]", () -> new Batch(output, output).lengths());
    }

    private static String text(List<Tensor> items) {
        return Arrays.deepToString(items.stream().map(Tensor::toIntArray).toArray());
    }
}
