package dev.tilework.internal.cpu;

import dev.tilework.internal.backend.Plan;
import dev.tilework.internal.backend.Template;
import dev.tilework.internal.cpu.loop.ParallelLoop;
import dev.tilework.internal.cpu.loop.Run;
import dev.tilework.internal.cpu.reduce.Reducer;
import dev.tilework.internal.cpu.resample.Resampler;
import dev.tilework.internal.cpu.rows.RowPlanner;
import dev.tilework.internal.move.ConcatMatrix;
import dev.tilework.internal.move.Move;
import dev.tilework.internal.move.PaddedBox;
import dev.tilework.internal.move.Reduce;
import dev.tilework.internal.move.Region;
import dev.tilework.internal.move.Source;
import java.util.ArrayList;
import java.util.List;

/** A pure function from work and a policy to the loops that run it.  */
public final class CpuPlanner {
    private CpuPlanner() {}

    public static Plan<CpuTiling> plan(Move move, CpuPolicy policy) {
        CpuTiling tiling = new CpuTiling(loops(move.regions(), policy), policy);
        return new Plan<>(template(move), tiling, tiling.tasks(), 1, 0);
    }

    public static Plan<CpuTiling> plan(Reduce reduce, CpuPolicy policy) {
        CpuTiling tiling = new CpuTiling(List.of(new Reducer(reduce)), policy);
        return new Plan<>(Template.REDUCE, tiling, tiling.tasks(), 1, 0);
    }

    /**
     * Consecutive regions whose address ranges in the target overlap are planned together, so that they can share
     * tiles.
     */
    private static List<ParallelLoop> loops(List<Region> regions, CpuPolicy policy) {
        List<ParallelLoop> loops = new ArrayList<>();
        RowPlanner rows = new RowPlanner(policy.eager());
        List<Region> group = new ArrayList<>();
        long start = 0;
        long end = 0;
        for (Region region : regions) {
            ParallelLoop alone =
                    switch (region.source()) {
                        case Source.Resampled resampled -> new Resampler(region, resampled, policy.threads());
                        case Source.Strided _, Source.Filled _, Source.Indexed _ ->
                            region.rank() == 0 && !region.converts() ? new Run(region) : null;
                    };
            if (alone != null) {
                loops.add(alone);
                continue;
            }
            long own = region.targetBytes(region.targetOffset());
            if (!group.isEmpty()
                    && (region.target() != group.getFirst().target() || own >= end || region.targetEnd() <= start)) {
                rows.addLoops(group, loops);
                group.clear();
            }
            start = group.isEmpty() ? own : Math.min(start, own);
            end = group.isEmpty() ? region.targetEnd() : Math.max(end, region.targetEnd());
            group.add(region);
        }
        rows.addLoops(group, loops);
        return loops;
    }

    /** The family that the same move has on the other devices. */
    private static Template template(Move move) {
        if (move.converts()) {
            return Template.converting(move, CpuPolicy.ALIGNMENT);
        }
        ConcatMatrix matrix = ConcatMatrix.in(move).orElse(null);
        if (matrix != null) {
            boolean longRuns = matrix.rows() == 1 || matrix.rowBytes() / matrix.inputs() >= CpuPolicy.LONG_RUN_BYTES;
            return longRuns
                    ? Template.PURE_COPY
                    : Template.tiled(matrix, matrix.alignment(CpuPolicy.ALIGNMENT) == CpuPolicy.ALIGNMENT);
        }
        PaddedBox padded = PaddedBox.in(move).orElse(null);
        if (padded != null) {
            return padded.axes().size() > 1 && padded.row().extent() < CpuPolicy.LONG_RUN_BYTES
                    ? Template.PAD_NARROW
                    : Template.PAD_WIDE;
        }
        return move.regions().isEmpty() ? Template.EMPTY : move.onlyFills() ? Template.PAD_FILL : Template.STRIDED_COPY;
    }
}
