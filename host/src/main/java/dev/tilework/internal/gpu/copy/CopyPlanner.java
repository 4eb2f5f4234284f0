package dev.tilework.internal.gpu.copy;

import dev.tilework.internal.backend.Plan;
import dev.tilework.internal.backend.Template;
import dev.tilework.internal.gpu.common.Geometry;
import dev.tilework.internal.gpu.common.GpuPolicy;
import dev.tilework.internal.gpu.common.GpuTiling;
import dev.tilework.internal.gpu.common.Kernel;
import dev.tilework.internal.gpu.common.TileRanges;
import dev.tilework.internal.move.Move;
import dev.tilework.internal.move.Region;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;

/**
 * Plans the two templates that use no shared memory. Pure copy cuts regions into tiles for blocks, and SIMT gives each
 * region to a warp.
 */
public final class CopyPlanner {

    /** A warp takes a whole region if two rounds of loads cover it. */
    private static final int SIMT_MAX_ITEMS = 2 * Kernel.WARP * Kernel.ITEMS_PER_THREAD;

    private static final int SIMT_MIN_REGIONS = 32;

    private CopyPlanner() {}

    public static Plan<GpuTiling> plan(Move move, GpuPolicy policy) {
        List<CopyRegion> copies = new ArrayList<>(move.regions().size());
        add(move.regions(), move.phases(), copies);
        int mostItems = 0;
        int highestRank = 0;
        for (CopyRegion copy : copies) {
            mostItems = Math.max(mostItems, copy.items());
            highestRank = Math.max(highestRank, copy.region().rank());
        }
        if (copies.size() >= SIMT_MIN_REGIONS && mostItems <= SIMT_MAX_ITEMS) {
            return simt(copies, Kernel.WARPS);
        }
        return pureCopy(
                highestRank > 1 ? Template.STRIDED_COPY : Template.PURE_COPY,
                copies,
                TileRanges.of(tileCounts(copies), policy));
    }

    public static void add(List<Region> regions, int[] phases, List<CopyRegion> copies) {
        List<Region> parts = new ArrayList<>(regions.size());
        for (Region region : regions) {
            region.splitInto(parts, Geometry.MAX_ITEMS);
        }
        for (Region part : parts) {
            copies.add(CopyRegion.of(part, phases));
        }
    }

    public static int[] tileCounts(List<CopyRegion> copies) {
        int[] counts = new int[copies.size()];
        for (int i = 0; i < counts.length; i++) {
            counts[i] = copies.get(i).tiles();
        }
        return counts;
    }

    public static Plan<GpuTiling> simt(List<CopyRegion> copies, int perBlock) {
        TileRanges whole =
                new TileRanges(IntStream.rangeClosed(0, copies.size()).toArray(), perBlock);
        return new Plan<>(
                Template.SIMT,
                new CopyTiling(copies, whole, CopyTiling.Worker.WARP),
                whole.blocks(),
                Kernel.THREADS,
                0);
    }

    public static Plan<GpuTiling> pureCopy(Template template, List<CopyRegion> copies, TileRanges ranges) {
        boolean aligned = true;
        for (CopyRegion copy : copies) {
            aligned &= copy.elementBytes() == Kernel.VECTOR && copy.mode() != Kernel.CopyMode.SHIFT;
        }
        GpuTiling tiling =
                new CopyTiling(copies, ranges, aligned ? CopyTiling.Worker.ALIGNED_BLOCK : CopyTiling.Worker.BLOCK);
        return new Plan<>(template, tiling, ranges.blocks(), Kernel.THREADS, 0);
    }
}
