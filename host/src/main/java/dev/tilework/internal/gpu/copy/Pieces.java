package dev.tilework.internal.gpu.copy;

import dev.tilework.internal.gpu.common.Chunks;
import dev.tilework.internal.gpu.common.GpuTiling;
import java.util.List;

/** Regions cut into chunks that blocks take in order, or one whole region for each warp. */
public record Pieces(List<Piece> pieces, Chunks chunks, Worker worker) implements GpuTiling {
    /** An aligned block only fills and moves whole vectors. */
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
        return pieces.size() + " pieces, " + (worker == Worker.WARP ? "each for one warp" : chunks.toString());
    }
}
