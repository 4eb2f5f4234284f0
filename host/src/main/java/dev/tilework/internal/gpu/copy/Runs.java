package dev.tilework.internal.gpu.copy;

import dev.tilework.internal.gpu.common.GpuTiling;
import dev.tilework.internal.move.Region;
import java.util.List;

/**
 * Regions that are each one run, cut into shares that each have a warp.
 *
 * @param starts each run's first warp, and then the count of warps
 */
public record Runs(List<Region> runs, int[] starts, int shareBytes) implements GpuTiling {
    @Override
    public String routine() {
        return "simt_runs";
    }

    @Override
    public String toString() {
        return runs.size() + " runs, in shares of " + shareBytes + " bytes a warp";
    }
}
