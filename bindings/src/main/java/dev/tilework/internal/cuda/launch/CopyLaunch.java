package dev.tilework.internal.cuda.launch;

import static dev.tilework.internal.cuda.launch.Structs.COPY_DIM;
import static dev.tilework.internal.cuda.launch.Structs.COPY_REGION;

import dev.tilework.internal.gpu.copy.CopyRegion;
import dev.tilework.internal.gpu.copy.CopyTiling;
import dev.tilework.internal.move.Region;
import java.util.List;

/** The parameters of pure_copy.cu and simt.cu, which share copy_region.cuh. */
final class CopyLaunch {

    private CopyLaunch() {}

    static Parameters of(CopyTiling tiling) {
        List<CopyRegion> copies = tiling.copies();
        int highestRank = 0;
        for (CopyRegion copy : copies) {
            highestRank = Math.max(highestRank, copy.region().rank());
        }
        StructWriter table = new StructWriter();
        int[] starts = tiling.ranges().starts();
        for (int i = 0; i < copies.size(); i++) {
            CopyRegion copy = copies.get(i);
            add(table, copy, starts[i], starts[i + 1]);
            table.start(COPY_DIM.words() * (highestRank - copy.region().rank()));
        }
        int recordWords = COPY_REGION.words() + COPY_DIM.words() * highestRank;
        String module = tiling.worker() == CopyTiling.Worker.ALIGNED_BLOCK ? "pure_copy" : tiling.routine();
        return TileRangesLaunch.of(module, table, tiling.ranges(), recordWords);
    }

    private static void add(StructWriter table, CopyRegion copy, int firstTile, int endTile) {
        Region region = copy.region();
        table.start(COPY_REGION)
                .address(COPY_REGION.target, region.target(), region.targetOffset())
                .set(COPY_REGION.items, copy.items())
                .set(COPY_REGION.first, firstTile)
                .set(COPY_REGION.end, endTile)
                .set(COPY_REGION.mode, copy.mode().ordinal())
                .set(COPY_REGION.elementBytes, copy.elementBytes())
                .set(COPY_REGION.rank, region.rank());
        if (region.isFill()) {
            table.fill(COPY_REGION.low, region.fill(), 2);
        } else {
            table.address(COPY_REGION.source, region.operand(), region.sourceOffset())
                    .address(COPY_REGION.low, region.operand(), region.sourceStart())
                    .address(COPY_REGION.high, region.operand(), region.sourceEnd());
        }
        table.divisor(COPY_REGION.itemsPerRun, copy.itemsPerRun()).set(COPY_REGION.run, region.run());
        for (int dim = region.rank() - 1; dim >= 0; dim--) {
            table.start(COPY_DIM)
                    .set(COPY_DIM.sourceStride, region.sourceStride(dim))
                    .set(COPY_DIM.targetStride, region.targetStride(dim))
                    .divisor(COPY_DIM.extent, region.extent(dim));
        }
    }
}
