package dev.tilework.internal.gpu.ndtri;

import static java.lang.Math.ceilDiv;

import dev.tilework.internal.backend.Plan;
import dev.tilework.internal.backend.Template;
import dev.tilework.internal.gpu.common.GpuPolicy;
import dev.tilework.internal.gpu.common.GpuTiling;
import dev.tilework.internal.gpu.common.Kernel;
import dev.tilework.internal.move.Move;
import dev.tilework.internal.move.Region;

/** Plans ndtri of one contiguous run, with no other step. */
public final class NdtriPlanner {
    /** The 16-bit table: the codes from 0 to 1, and a last entry for all others. */
    private static final int TABLE_BYTES = 32 << 10;

    private static final int TABLE_THREADS = 512;

    private NdtriPlanner() {}

    public static Plan<GpuTiling> plan(Move move, Template template, GpuPolicy policy) {
        Region region = move.regions().getFirst();
        GpuTiling tiling = new DenseNdtri(region, template == Template.NDTRI_ALIGNED);
        long items = ceilDiv(move.outputBytes(), Kernel.VECTOR);
        if (region.targetBits() == 16) {
            long tiles = ceilDiv(items, TABLE_THREADS * Kernel.ITEMS_PER_THREAD);
            long blocks = Math.min(ceilDiv(tiles, policy.tilesPerTable(tiles)), Integer.MAX_VALUE);
            return new Plan<>(template, tiling, blocks, TABLE_THREADS, TABLE_BYTES);
        }
        long blocks = Math.min(ceilDiv(items, Kernel.TILE_ITEMS), Integer.MAX_VALUE);
        return new Plan<>(template, tiling, blocks, Kernel.THREADS, 0);
    }
}
