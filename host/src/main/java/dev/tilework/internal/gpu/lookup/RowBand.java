package dev.tilework.internal.gpu.lookup;

import static java.lang.Math.ceilDiv;

import dev.tilework.internal.gpu.common.Kernel;
import java.util.List;

/** Regions that lie side by side in the same rows. A thread takes {@code rowsPerThread} rows, {@code 2^shift} apart. */
public record RowBand(List<BandColumns> parts, long width, int rowsPerThread, int shift) {
    public long rows() {
        return parts.getFirst().rows().extent();
    }

    /** The warps that this band has in each round of the grid. */
    public int warps(int rounds) {
        long turns = ceilDiv(rows(), (long) rowsPerThread << shift);
        return Math.toIntExact(ceilDiv((turns << shift) * width, (long) Kernel.WARP * rounds));
    }
}
