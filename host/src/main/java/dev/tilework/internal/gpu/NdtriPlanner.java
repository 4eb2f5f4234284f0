package dev.tilework.internal.gpu;

import static java.lang.Math.ceilDiv;

import dev.tilework.internal.backend.Plan;
import dev.tilework.internal.backend.Template;
import dev.tilework.internal.move.Move;
import dev.tilework.internal.move.Region;

/** Plans ndtri of one contiguous run, with no other step. */
final class NdtriPlanner {
    /** The 16-bit table: the codes from 0 to 1, and a last entry for all others. */
    private static final int TABLE_BYTES = 32 << 10;

    private static final int TABLE_THREADS = 512;

    private NdtriPlanner() {}

    static Plan<GpuTiling> plan(Move move, Template template, GpuPolicy policy) {
        Region region = move.regions().getFirst();
        GpuTiling tiling = new GpuTiling.DenseNdtri(region, template == Template.NDTRI_ALIGNED);
        long slots = ceilDiv(move.outputBytes(), Geometry.VECTOR);
        if (region.targetBits() == 16) {
            // Each block copies the table once, so there are no more blocks than run at a time.
            long chunks = ceilDiv(slots, TABLE_THREADS * Geometry.SLOTS_PER_THREAD);
            long blocks = Math.min(chunks, policy.persistentBlocks(TABLE_THREADS, 64, TABLE_BYTES));
            return new Plan<>(template, tiling, blocks, TABLE_THREADS, TABLE_BYTES);
        }
        long blocks = Math.min(ceilDiv(slots, Geometry.CHUNK_SLOTS), Integer.MAX_VALUE);
        return new Plan<>(template, tiling, blocks, Geometry.THREADS, 0);
    }
}
