package dev.tilework.internal.gpu.copy;

import dev.tilework.internal.gpu.common.GpuTiling;
import dev.tilework.internal.gpu.common.TileRanges;
import java.util.List;

/** Regions cut into tiles that blocks take in order, or one whole region for each warp. */
public record CopyTiling(List<CopyRegion> copies, TileRanges ranges, Worker worker) implements GpuTiling {
    /** Who moves a region. The aligned kernel can only fill and move whole vectors, and needs half the registers. */
    public enum Worker {
        WARP,
        ALIGNED_BLOCK,
        BLOCK
    }

    @Override
    public String routine() {
        return switch (worker) {
            case WARP -> "simt";
            case ALIGNED_BLOCK -> "pure_copy_aligned";
            case BLOCK -> "pure_copy";
        };
    }

    @Override
    public String toString() {
        return copies.size() + " regions, " + (worker == Worker.WARP ? "each for one warp" : ranges.toString());
    }
}
