package dev.tilework.conformance;

import static dev.tilework.DType.FLOAT32;
import static dev.tilework.DType.INT32;
import static dev.tilework.DType.INT64;
import static dev.tilework.DType.UINT8;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;

import dev.tilework.Batch;
import dev.tilework.Collation;
import dev.tilework.DType;
import dev.tilework.Device;
import dev.tilework.Ops;
import dev.tilework.Scalar;
import dev.tilework.Tensor;
import dev.tilework.conformance.DrawnViews.Drawn;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** Gathers, one-hot rows and nulls. {@link FusionTest} draws them as inputs to every op. */
@Tag("loops")
class LookupTest extends OnDevice {
    private Tensor longs(long... values) {
        return Tensor.of(values).to(device);
    }

    private Tensor bits(int... bytes) {
        return Ops.cast(ints(bytes), UINT8);
    }

    @Test
    void everyDtypeKeepsItsBits() {
        Cases.forSeeds(device, 300, cases -> {
            Drawn drawn = new DrawnLookups(cases)
                    .draw(cases.dtype(), cases.shape(cases.pick(0, 1, 2, 2, 3, 4), cases.pick(60, 3000, 20_000)));
            Tensor view = drawn.view();
            cases.check(DrawnLookups.oracleOf(drawn.stepwise()), view.dtype(), out -> {
                if (out != null) {
                    out.copyFrom(view);
                }
                return out == null ? view.copy() : out;
            });
        });
        assertRan("Gatherer", "lookup_32 lookup_64");
    }

    @Test
    void anyViewCanBeGatheredFromOrGivenNulls() {
        Cases.forSeeds(device, 200, cases -> {
            DrawnViews views = new DrawnViews(cases);
            DrawnLookups lookups = new DrawnLookups(cases);
            long[] shape = cases.shape(cases.pick(1, 2, 2, 3), cases.pick(60, 3000));
            DType dtype = views.dtype();
            Drawn drawn = cases.oneIn(3)
                    ? views.draw(dtype, shape)
                    : lookups.gathered(shape, table -> views.draw(dtype, table));
            drawn = cases.oneIn(2) ? lookups.withNulls(drawn) : drawn;
            DType last = views.dtype();
            DrawnViews.assertSameValues(Ops.cast(drawn.stepwise(), last), Ops.cast(drawn.view(), last));
        });
    }

    @Test
    void aNegativeIndexCountsFromTheEndAndOthersAreRefused() {
        Tensor table = ints(10, 20, 30);
        assertArrayEquals(new int[] {30}, table.gather(0, ints(-1)).toIntArray());
        for (long index : new long[] {3, -4, (1L << 32) + 1, Long.MIN_VALUE, Long.MAX_VALUE}) {
            refused(
                    "gather: index " + index + " at position 1 is out of range for an axis of length 3; use -3 to 2",
                    () -> table.gather(0, longs(0, index, 2)).toIntArray());
        }
        refused(
                "index 18446744073709551615 at position 0",
                () -> table.gather(0, longs(-1).as(DType.UINT64)).toIntArray());
        refused("index 255", () -> table.gather(0, bits(255)).toIntArray());
        refused("axis of length 0", () -> zeros(INT32, 0).gather(0, ints(0)).toIntArray());
        refused(
                "oneHot: index -1 at position 0 is out of range for a depth of 2",
                () -> ints(-1).oneHot(2, INT32).toIntArray());
        refused(
                "oneHot: index 2 at position 1",
                () -> ints(1, 2).oneHot(2, INT32).toIntArray());
        assertArrayEquals(new int[] {20}, table.gather(0, ints(1)).toIntArray());
    }

    @Test
    void anErrorNamesThePositionInTheUsersIndices() {
        Tensor table = ints(10, 20, 30);
        Tensor ids = ints(0, 1, 2, 0, 7, 1);
        refused("7 at position [1, 1]", () -> table.gather(0, ids.reshape(2, 3)).toIntArray());
        refused(
                "7 at position [2, 1]",
                () -> table.gather(0, ids.reshape(3, 2).flip(1)).permute(1, 0).toIntArray());
        refused(
                "7 at position [1, 2]",
                () -> table.gather(0, ids.windows(0, 3, 2)).toIntArray());
        refused("7 at position 4", () -> table.gather(0, ids).slice(0, 3, 6).toIntArray());
        assertArrayEquals(
                new int[] {10, 20}, table.gather(0, ids).slice(0, 0, 2).toIntArray());
    }

    @Test
    void aBadIndexSpoilsOnlyWhatDependsOnIt() {
        Tensor table = ints(10, 20, 30);
        Tensor out = ints(1, 2, 3, 4, 5, 6);
        List<Tensor> inputs = List.of(table, table.gather(0, ints(0, 1, 5)));
        if (!device.isCuda()) {
            refused("index 5", () -> Ops.concat(inputs, 0, out));
            assertArrayEquals(new int[] {1, 2, 3, 4, 5, 6}, out.toIntArray());
            return;
        }
        Tensor later = Ops.cast(Ops.concat(inputs, 0, out), INT64);
        assertArrayEquals(new int[] {30}, table.gather(0, ints(2)).toIntArray());
        refused("index 5", later::toLongArray);
        refused("index 5", out::toIntArray);
        device.synchronize();
        Ops.concat(List.of(table, table), 0, out);
        assertArrayEquals(new int[] {10, 20, 30, 10, 20, 30}, out.toIntArray());

        Tensor pinned = Tensor.pinned(device, INT32, 6);
        refused("index 5", () -> {
            pinned.copyFrom(Ops.concat(inputs, 0));
            pinned.toIntArray();
        });
        Ops.concat(inputs, 0, out).copyFrom(new int[6]);
        assertArrayEquals(new int[6], out.toIntArray());
        refused("index 5", device::synchronize);
    }

    @Test
    void aBadIndexIsRememberedThroughManyLaterLookups() {
        Tensor table = ints(10, 20, 30);
        Tensor good = table.gather(0, ints(1));
        Tensor out = zeros(INT32, 1);
        refused("index 9", () -> {
            Tensor spoilt = table.gather(0, ints(9)).copy();
            for (int i = 0; i < (Cases.FULL_EFFORT ? 4200 : 1); i++) {
                out.copyFrom(good);
            }
            assertArrayEquals(new int[] {20}, out.toIntArray());
            spoilt.toIntArray();
        });
    }

    @Test
    void whatLiesUnderANullIsNotRead() {
        Tensor table = ints(10, 20, 30);
        Tensor ids = ints(2, 99, 1);
        Tensor valid = bits(0b101);
        assertArrayEquals(
                new int[] {30, -1, 20},
                table.gather(0, ids).withNulls(valid, 0, Scalar.of(-1)).toIntArray());
        assertArrayEquals(
                new int[] {30, 10, 20},
                table.gather(0, ids.withNulls(valid, 0, Scalar.of(0))).toIntArray());
        assertArrayEquals(
                new int[][] {{0, 0, 1}, {0, 0, 0}, {0, 1, 0}},
                ids.oneHot(3, INT32).withNulls(valid, 0, Scalar.of(0)).toIntMatrix());
        assertArrayEquals(
                new int[] {7, 7, 7},
                zeros(INT32, 0)
                        .gather(0, ids)
                        .withNulls(bits(0), 0, Scalar.of(7))
                        .toIntArray());
        Tensor widened = zeros(UINT8, 3, 3000).as(INT64).withNulls(valid, 0, Scalar.of(5));
        assertEquals(3000 * 5, LongStream.of(widened.toLongArray()).sum());
        Tensor wide = ids.as(INT64).withNulls(valid, 0, Scalar.of(1L << 40));
        assertArrayEquals(new int[] {1, 1, 1}, wide.as(DType.BOOL).as(INT32).toIntArray());
    }

    @Test
    void aTableMayHaveMoreRowsThanAnIntCounts() {
        long rows = 1L << 33;
        Tensor table = ints(7, 8).unsqueeze(0).broadcastTo(rows, 2);
        assertArrayEquals(
                new int[] {7, 8, 7, 8}, table.gather(0, longs(rows - 1, -rows)).toIntArray());
        refused("index 8589934592", () -> table.gather(0, longs(rows)).toIntArray());
        Batch batch = Ops.collate(
                table, longs(1, rows - 1, rows), Collation.toLength(2).truncateOn(Collation.Side.LEFT));
        assertArrayEquals(new int[] {7, 8, 7, 8, 7, 8, 0, 0}, batch.values().toIntArray());
        assertRan("Gatherer SpanWriter", "lookup_far");
    }

    @Test
    void fourBitTablesAndResults() {
        float[] values = {0, 1, 2, 3, 4, 6, -1, -2, -3, -4, -6, 0.5f};
        Tensor table = Ops.cast(Tensor.of(values, 4, 3), DType.FLOAT4_E2M1).to(device);
        Tensor rows = table.gather(0, ints(3, 1));
        float[] expected = {-4, -6, 0.5f, 3, 4, 6};
        assertArrayEquals(expected, Ops.cast(rows, FLOAT32).toFloatArray());
        assertArrayEquals(expected, rows.copy().toFloatArray());
        assertArrayEquals(
                new float[] {2, 2, 2, 3, 4, 6},
                rows.withNulls(bits(2), 0, Scalar.of(2)).copy().toFloatArray());
        assertArrayEquals(
                new float[] {0, 1, 1, 0},
                ints(1, 0).oneHot(2, DType.FLOAT4_E1M2).copy().toFloatArray());
    }

    @Test
    void aWholeFeatureRowIsOnePassAndConvertedIndicesOneMore() {
        int rows = 700;
        Random random = new Random(3);
        int[] ids = random.ints(rows, 0, 5).toArray();
        double[] prices = random.doubles(rows).toArray();
        Tensor table = Ops.cast(ints(IntStream.range(0, 20).toArray()), FLOAT32).reshape(5, 4);
        Tensor valid = bits(IntStream.range(0, 88).map(_ -> 0xFE).toArray());
        Tensor codes = ints(ids);
        Tensor numbers = Tensor.of(prices).to(device);
        for (boolean converted : new boolean[] {false, true}) {
            List<Tensor> columns = new ArrayList<>();
            for (int i = 0; i < 40; i++) {
                Tensor own = converted ? codes.clamped(0, 4) : codes;
                columns.add(numbers.withNulls(valid, 0, Scalar.of(i))
                        .as(FLOAT32)
                        .scaled(2, 0)
                        .unsqueeze(1));
                columns.add(own.oneHot(5, FLOAT32));
                columns.add(table.gather(0, own));
            }
            ran.clear();
            float[][] matrix = Ops.concat(columns, 1).toFloatMatrix();
            assertEquals(converted ? 2 : 1, ran.size());
            for (int row = 0; row < rows; row++) {
                float[] expected = new float[400];
                for (int i = 0; i < 40; i++) {
                    expected[10 * i] = 2 * (row % 8 == 0 ? i : (float) prices[row]);
                    expected[10 * i + 1 + ids[row]] = 1;
                    for (int k = 0; k < 4; k++) {
                        expected[10 * i + 6 + k] = 4 * ids[row] + k;
                    }
                }
                assertArrayEquals(expected, matrix[row]);
            }
        }
    }

    @Test
    void aViewShowsLaterWritesAndOutlivesItsSources() {
        Tensor table = ints(10, 20, 30);
        Tensor ids = ints(0, 1);
        Tensor rows = table.gather(0, ids);
        ids.copyFrom(new int[] {2, 2});
        refused("overlaps input 0", () -> ids.copyFrom(rows));
        refused("read-only", () -> rows.copyFrom(ints(1, 2)));
        table.close();
        ids.close();
        assertArrayEquals(new int[] {30, 30}, rows.to(Device.cpu()).toIntArray());
        Tensor chain = ints(1, 2, 0);
        for (int i = 0; i < 100; i++) {
            chain = i % 2 == 0 ? chain.gather(0, ints(1, 2, 0)) : ints(1, 2, 0).gather(0, chain);
        }
        assertArrayEquals(new int[] {2, 0, 1}, chain.toIntArray());
    }

    @Test
    void badArgumentsAreRefusedAtOnce() {
        Tensor table = ints(10, 20, 30);
        refused("they must be integers", () -> table.gather(0, zeros(FLOAT32, 1)));
        refused("axis 1 is out of range", () -> table.gather(1, ints(0)));
        refused("the depth is 0", () -> table.oneHot(0, FLOAT32));
        refused("has no zero", () -> table.oneHot(2, DType.FLOAT8_E8M0));
        refused("needs 3 bits from bit 6 on, but the bitmap has 8", () -> table.withNulls(bits(1), 6, Scalar.of(0)));
        refused("a vector of uint8", () -> table.withNulls(ints(1), 0, Scalar.of(0)));
        refused("cannot hold the value 0.5", () -> table.withNulls(bits(1), 0, Scalar.of(0.5)));
        if (device.isCuda()) {
            refused("the indices are on cpu", () -> table.gather(0, Tensor.of(new int[] {0})));
        }
    }
}
