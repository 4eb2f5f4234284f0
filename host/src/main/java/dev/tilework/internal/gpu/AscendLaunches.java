package dev.tilework.internal.gpu;

import dev.tilework.internal.ascend.AscendPlanner;
import dev.tilework.internal.ascend.AscendTiling;
import dev.tilework.internal.ascend.Batches;
import dev.tilework.internal.ascend.Grid;
import dev.tilework.internal.backend.Plan;
import dev.tilework.internal.backend.Template;
import dev.tilework.internal.gpu.common.GpuPolicy;
import dev.tilework.internal.gpu.common.GpuTiling;
import dev.tilework.internal.gpu.common.TileRanges;
import dev.tilework.internal.gpu.concat.Rectangles;
import dev.tilework.internal.gpu.convert.ConvertPlanner;
import dev.tilework.internal.gpu.convert.ConvertRegion;
import dev.tilework.internal.gpu.convert.Programs;
import dev.tilework.internal.gpu.copy.CopyPlanner;
import dev.tilework.internal.gpu.copy.CopyRegion;
import dev.tilework.internal.move.Move;
import dev.tilework.internal.move.Region;
import java.util.ArrayList;
import java.util.List;
import java.util.function.LongFunction;

/** Turns the plan that CANN's rules make into a launch: each core becomes a block, and its tile lies in shared memory. */
final class AscendLaunches {
    private AscendLaunches() {}

    static Plan<GpuTiling> plan(Move move, GpuPolicy policy) {
        Plan<AscendTiling> plan = new AscendPlanner(move).plan(policy.multiprocessors());
        Template template = plan.template();
        return switch (plan.tiling()) {
            case AscendTiling.CoreRectangles(Grid grid) ->
                template == Template.PURE_COPY
                        ? copies(move, template, grid.cores(), grid::regionsOf)
                        : Rectangles.plan(template, grid, policy.blockBytes());
            case AscendTiling.Regions(Batches batches)
            when template == Template.SIMT -> {
                List<CopyRegion> copies = new ArrayList<>();
                CopyPlanner.add(batches.regions(), move.phases(), copies);
                yield CopyPlanner.simt(copies, batches.starts()[1]);
            }
            case AscendTiling.Regions(Batches batches) ->
                move.converts()
                        ? conversions(move, template, batches)
                        : copies(move, template, batches.cores(), core -> batches.ofCore((int) core));
        };
    }

    private static Plan<GpuTiling> copies(
            Move move, Template template, long cores, LongFunction<List<Region>> regionsOf) {
        List<CopyRegion> copies = new ArrayList<>();
        int[] firsts = new int[(int) cores + 1];
        for (int core = 0; core < cores; core++) {
            CopyPlanner.add(regionsOf.apply(core), move.phases(), copies);
            firsts[core + 1] = copies.size();
        }
        return CopyPlanner.pureCopy(template, copies, TileRanges.inBatches(CopyPlanner.tileCounts(copies), firsts));
    }

    private static Plan<GpuTiling> conversions(Move move, Template template, Batches batches) {
        Programs programs = new Programs(move);
        List<ConvertRegion> conversions = new ArrayList<>();
        int[] firsts = new int[batches.cores() + 1];
        for (int core = 0; core < batches.cores(); core++) {
            ConvertPlanner.add(batches.ofCore(core), move.phases(), programs, conversions);
            firsts[core + 1] = conversions.size();
        }
        return ConvertPlanner.plan(
                template,
                conversions,
                programs,
                TileRanges.inBatches(ConvertPlanner.tileCounts(conversions, programs), firsts));
    }
}
