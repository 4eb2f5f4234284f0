package dev.tilework.conformance;

import static dev.tilework.Collation.Side.LEFT;
import static dev.tilework.Collation.Side.RIGHT;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;

import dev.tilework.Batch;
import dev.tilework.Collation;
import dev.tilework.DType;
import dev.tilework.Ops;
import dev.tilework.Scalar;
import dev.tilework.Tensor;
import dev.tilework.conformance.DrawnViews.Drawn;
import dev.tilework.graph.Graph;
import dev.tilework.graph.Node;
import dev.tilework.graph.Program;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** Batches from values and offsets, and truncation and trimming of token rows. */
@Tag("loops")
class RaggedTest extends OnDevice {
    @Test
    void offsetsGiveTheBatchOfTheirSlices() {
        Cases.forSeeds(device, 250, cases -> {
            int longest = cases.pick(1, 6, 40, 700);
            long[] offsets = new long[2 + cases.random.nextInt(longest > 100 ? 5 : cases.pick(2, 30, 1500 / longest))];
            offsets[0] = cases.pick(0, 3);
            for (int i = 1; i < offsets.length; i++) {
                offsets[i] = offsets[i - 1] + cases.random.nextInt(longest + 1);
            }
            long[] shape = cases.random.longs(cases.pick(1, 1, 2, 3), 1, 5).toArray();
            shape[0] = offsets[offsets.length - 1] + cases.pick(0, 2);
            DrawnViews views = new DrawnViews(cases);
            DrawnLookups lookups = new DrawnLookups(cases);
            boolean plain = cases.oneIn(2);
            Drawn values = plain ? lookups.plain(cases.dtype(), shape) : views.draw(views.dtype(), shape);
            Collation how = drawCollation(cases, longest);
            how = plain || cases.oneIn(2) ? how : how.as(views.dtype());
            Batch expected = Ops.collate(
                    IntStream.range(1, offsets.length)
                            .mapToObj(i -> values.stepwise().slice(0, offsets[i - 1], offsets[i]))
                            .toList(),
                    how);
            Tensor marks = lookups.integers(offsets, offsets.length);
            Batch batch = cases.oneIn(2)
                    ? Ops.collate(values.view(), marks, how)
                    : Ops.collate(
                            values.view(),
                            marks,
                            how,
                            new Batch(like(cases, expected.values()), like(cases, expected.mask())));
            assertArrayEquals(expected.mask().toByteArray(), batch.mask().toByteArray());
            if (plain) {
                assertArrayEquals(
                        expected.values().toByteArray(), batch.values().toByteArray());
            } else {
                DrawnViews.assertSameValues(expected.values(), batch.values());
            }
        });
        assertRan("SpanWriter", "lookup_32 lookup_64");
    }

    private static Tensor like(Cases cases, Tensor result) {
        return cases.target(result.dtype(), result.shape()).view();
    }

    private static Collation drawCollation(Cases cases, int longest) {
        int length = 1 + cases.random.nextInt(longest);
        int first = cases.random.nextInt(length + 1);
        Collation how =
                switch (cases.random.nextInt(4)) {
                    case 0 -> Collation.toLongest();
                    case 1 -> Collation.toLength(longest);
                    case 2 -> Collation.toMultipleOf(8).atMost(length).truncateOn(cases.oneIn(2) ? LEFT : RIGHT);
                    default ->
                        Collation.toLength(length)
                                .truncateOn(cases.oneIn(2) ? LEFT : RIGHT)
                                .keeping(first, cases.random.nextInt(length - first + 1));
                };
        how = cases.oneIn(3) ? how.centred() : how.padOn(cases.oneIn(2) ? LEFT : RIGHT);
        return how.withValue(Scalar.of(1)).withMask(cases.oneIn(2) ? DType.BOOL : DType.INT64);
    }

    @Test
    void badOffsetsAreRefused() {
        Tensor values = ints(1, 2, 3, 4);
        for (Collation how : List.of(Collation.toLongest(), Collation.toLength(4))) {
            refused(
                    "offset 1 at position 2 is below the one before it; offsets must not go backward",
                    () -> Ops.collate(values, ints(0, 3, 1), how).values().toIntArray());
            refused(
                    "offset 5 at position 2 is out of range for 4 values",
                    () -> Ops.collate(values, ints(0, 2, 5), how).mask().toBooleanArray());
            refused(
                    "offset -1 at position 0 is out of range",
                    () -> Ops.collate(values, ints(-1, 2), how).lengths());
            refused("one more entry than there are items", () -> Ops.collate(values, ints(), how));
            refused("they must be integers", () -> Ops.collate(values, zeros(DType.FLOAT32, 2), how));
        }
        refused(
                "input 1 has length 3, over the batch's 2",
                () -> Ops.collate(values, ints(0, 1, 4), Collation.toLength(2)).lengths());
    }

    @Test
    void offsetsTakeEveryCollation() {
        Tensor values = ints(1, 2, 3, 4, 5, 6).reshape(3, 2);
        assertArrayEquals(
                new long[] {0, 5, 2},
                Ops.collate(values, ints(0), Collation.toLength(5)).values().shape());
        assertArrayEquals(
                new int[] {1, 2, 0, 0, 0, 0, 3, 4, 0, 5, 6, 0},
                Ops.collate(values, ints(0, 1, 3), Collation.toShape(-1, 3))
                        .values()
                        .toIntArray());
        assertArrayEquals(
                new int[] {1, 2, 8, 9, 3, 4, 5, 6},
                Ops.collate(values, ints(0, 1, 3), Collation.toLongest().withValues(1, Scalar.of(8), Scalar.of(9)))
                        .values()
                        .toIntArray());
    }

    @Test
    void truncationSparesTheEnds() {
        int[] row = {101, 5, 6, 7, 8, 102};
        int[] brief = {101, 102};
        for (Collation.Side side : Collation.Side.values()) {
            Collation how = Collation.toLongest().atMost(4).truncateOn(side).keeping(1, 1);
            int[][] expected = {
                side == RIGHT ? new int[] {101, 5, 6, 102} : new int[] {101, 7, 8, 102}, {101, 102, 0, 0}
            };
            assertArrayEquals(
                    expected,
                    Ops.collate(new int[][] {row, brief}, how).values().toIntMatrix());
            assertArrayEquals(
                    expected,
                    Ops.padAndStack(List.of(ints(row), ints(brief)), how).toIntMatrix());
            Tensor all = Ops.concat(List.of(ints(row), ints(brief)), 0);
            assertArrayEquals(
                    expected, Ops.collate(all, ints(0, 6, 8), how).values().toIntMatrix());
            Graph graph = new Graph();
            List<Node> nodes = graph.collate(List.of(graph.input(DType.INT32, 6), graph.input(DType.INT32, 2)), how);
            try (Program program = graph.compile(device, List.of(nodes.getFirst()))) {
                assertArrayEquals(
                        expected,
                        program.run(List.of(ints(row), ints(brief))).getFirst().toIntMatrix());
            }
        }
        refused(
                "spares more elements than the length of 2",
                () -> Collation.toLength(2).keeping(2, 1));
        refused(
                "spares more elements",
                () -> Collation.toLongest().keeping(2, 1).atMost(2));
        refused("negative", () -> Collation.toLongest().keeping(-1, 1));
        refused("toShape truncates them all", () -> Collation.toShape(4).keeping(1, 1));
    }

    @Test
    void aTokenizersPaddingIsNotData() {
        long[][] rows = {{101, 0, 102, 0, 0, 0}, {101, 5, 6, 7, 102, 0}, {0, 0, 0, 0, 0, 0}};
        Collation how =
                Collation.toLongest().atMost(4).truncateOn(RIGHT).keeping(1, 1).trimmed();
        Batch strided = new Batch(zeros(DType.INT64, 4, 3).permute(1, 0), zeros(DType.BOOL, 3, 4));
        for (Batch batch : List.of(Ops.collate(rows, how), Ops.collate(rows, how, strided))) {
            assertArrayEquals(
                    new long[][] {{101, 0, 102, 0}, {101, 5, 6, 102}, {0, 0, 0, 0}},
                    batch.values().toLongMatrix());
            assertArrayEquals(new long[] {3, 4, 0}, batch.lengths());
        }
        int[][] padded = {{9, 9, 1, 9}, {9, 1, 2, 3}};
        Collation nines = Collation.toLongest().withValue(Scalar.of(9)).trimmed();
        assertArrayEquals(
                new long[] {2, 3}, Ops.collate(padded, nines.padOn(LEFT)).lengths());
        assertArrayEquals(
                new int[][] {{9, 1, 9}, {1, 2, 3}},
                Ops.collate(padded, nines.centred()).values().toIntMatrix());
        refused("trimmed is for rows of Java arrays", () -> Ops.collate(List.of(ints(1, 0)), nines));
        refused("trimmed is for rows of Java arrays", () -> Ops.collate(ints(1, 0), ints(0, 2), nines));
    }
}
