package dev.tilework.internal.gpu.copy;

import dev.tilework.internal.backend.Plan;
import dev.tilework.internal.backend.Template;
import dev.tilework.internal.gpu.common.Geometry;
import dev.tilework.internal.gpu.common.GpuPolicy;
import dev.tilework.internal.gpu.common.GpuTiling;
import dev.tilework.internal.gpu.common.Kernel;
import dev.tilework.internal.move.Move;
import dev.tilework.internal.move.Region;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/** The SIMT template for many regions that are each one run, as in a concat on the first axis or a batch of token lists. */
public final class RunsPlanner {
    private static final int MIN_RUNS = 8;

    private RunsPlanner() {}

    public static Optional<Plan<GpuTiling>> plan(Move move, GpuPolicy policy) {
        if (move.regions().size() < MIN_RUNS) {
            return Optional.empty();
        }
        List<Region> runs = new ArrayList<>();
        for (Region region : move.regions()) {
            if (region.rank() > 0 || (region.isFill() && region.fill().period() > Long.BYTES)) {
                return Optional.empty();
            }
            region.splitInto(runs, Geometry.MAX_ITEMS);
        }
        // A small move must not wait for a warp's second round.
        int share = policy.isLarge(move.outputBytes()) ? 2 * Kernel.WARP_BYTES : Kernel.WARP_BYTES;
        int[] starts = new int[runs.size() + 1];
        for (int i = 0; i < runs.size(); i++) {
            // Shares meet at the target's sectors, so the first may be short by almost one.
            starts[i + 1] = Math.toIntExact(starts[i] + Math.ceilDiv(runs.get(i).run() + Kernel.SECTOR - 1, share));
        }
        long blocks = Math.ceilDiv(starts[runs.size()], Kernel.FEW_THREADS / Kernel.WARP);
        return Optional.of(new Plan<>(Template.SIMT, new Runs(runs, starts, share), blocks, Kernel.FEW_THREADS, 0));
    }
}
