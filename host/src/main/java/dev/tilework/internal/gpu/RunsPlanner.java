package dev.tilework.internal.gpu;

import static java.lang.Math.ceilDiv;

import dev.tilework.internal.backend.Plan;
import dev.tilework.internal.backend.Template;
import dev.tilework.internal.move.Move;
import dev.tilework.internal.move.Region;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/** The SIMT template for many regions that are each one run, as in a concat on the first axis or a batch of token lists. */
final class RunsPlanner {
    private static final int MIN_RUNS = 8;

    /** What a warp moves in one round. */
    private static final int WARP_BYTES = Geometry.WARP * Geometry.SLOTS_PER_THREAD * Geometry.VECTOR;

    private RunsPlanner() {}

    static Optional<Plan<GpuTiling>> plan(Move move, GpuPolicy policy) {
        if (move.regions().size() < MIN_RUNS) {
            return Optional.empty();
        }
        boolean aligned = true;
        for (Region region : move.regions()) {
            if (region.rank() > 0 || (region.isFill() && region.fill().period() > Long.BYTES)) {
                return Optional.empty();
            }
            aligned &= region.alignment(move.phases(), Geometry.VECTOR) == Geometry.VECTOR;
        }
        long bytes = move.outputBytes();
        if (aligned && bytes / move.regions().size() >= 4 * Geometry.CHUNK_BYTES) {
            return Optional.empty();
        }
        // A small move must not wait for one warp.
        int warpBytes = bytes < policy.multiprocessors() * policy.shareBytes() ? WARP_BYTES : 2 * WARP_BYTES;
        List<Region> shortRuns = new ArrayList<>();
        List<Region> longRuns = new ArrayList<>();
        for (Region region : move.regions()) {
            region.splitInto(region.run() <= 2L * warpBytes ? shortRuns : longRuns, Geometry.MAX_SLOTS);
        }
        int warps = Geometry.THREADS / Geometry.WARP;
        int[] firstBlocks = new int[longRuns.size() + 1];
        firstBlocks[0] = ceilDiv(shortRuns.size(), warps);
        for (int i = 0; i < longRuns.size(); i++) {
            // Shares meet at the target's sectors, so the first may be short by almost one.
            firstBlocks[i + 1] = Math.toIntExact(
                    firstBlocks[i] + ceilDiv(longRuns.get(i).run() + Geometry.SECTOR - 1, warps * warpBytes));
        }
        GpuTiling tiling = new GpuTiling.Runs(shortRuns, longRuns, firstBlocks, warpBytes);
        return Optional.of(
                new Plan<>(Template.SIMT, tiling, firstBlocks[longRuns.size()], Geometry.THREADS, Integer.BYTES));
    }
}
