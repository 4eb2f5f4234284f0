package dev.tilework.internal.inspect;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.tilework.DType;
import dev.tilework.internal.gpu.common.Kernel;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import org.junit.jupiter.api.Test;

/** The rules that were set by timing a GPU, at sizes that no test could run. */
class GpuRulesTest {
    private static Inspector.PlanSummary plan(Inspector.Op op, DType dtype, List<long[]> shapes) {
        List<Inspector.StoredShape> inputs = shapes.stream()
                .map(shape -> new Inspector.StoredShape(shape, shape))
                .toList();
        return Inspector.plan(op, dtype, inputs, 1, null, new Inspector.Target.Gpu(90, 132))
                .choice();
    }

    private static Inspector.PlanSummary features(long rows, long lastWidth) {
        List<long[]> shapes = new ArrayList<>(Collections.nCopies(26, new long[] {rows, 16}));
        shapes.add(new long[] {rows, lastWidth});
        return plan(Inspector.Op.CONCAT, DType.FLOAT32, shapes);
    }

    @Test
    void aThreadTakesOneBatchWhereRowsSplitSectors() {
        assertEquals(
                429L * 327_680 / Kernel.WORD_BATCH / Kernel.FEW_THREADS,
                features(327_680, 13).blocks());
        assertTrue(features(327_680, 8).blocks() < features(327_680, 13).blocks() / 3);
    }

    @Test
    void manyColumnsThatSplitSectorsAreTiledOnlyInAVeryLargeMove() {
        assertEquals("gather", columns(39, 1 << 20));
        assertEquals("sheet_copy", columns(39, 1 << 14));
        assertEquals("sheet_copy", columns(40, 1 << 20));
    }

    private static String columns(int count, long rows) {
        return plan(Inspector.Op.STACK, DType.INT32, Collections.nCopies(count, new long[] {rows}))
                .routine();
    }

    @Test
    void runsOfFourKibibytesPassStraightThrough() {
        assertEquals(
                "pure_copy",
                plan(Inspector.Op.CONCAT, DType.FLOAT16, List.of(new long[] {65_536, 4096}, new long[] {65_536, 1}))
                        .routine());
    }

    @Test
    void aBlockOfHalfNdtriTakesAtMostEightTiles() {
        assertEquals(
                2048,
                plan(Inspector.Op.NDTRI, DType.FLOAT16, List.of(new long[] {1 << 28}))
                        .blocks());
        assertEquals(
                4,
                plan(Inspector.Op.NDTRI, DType.FLOAT16, List.of(new long[] {1 << 16}))
                        .blocks());
    }
}
