package dev.tilework.internal.gpu.lookup;

import static java.lang.Math.ceilDiv;

import dev.tilework.internal.gpu.common.Kernel;
import java.util.List;

/** Regions that lie side by side in the same rows. A thread takes {@code steps} rows, {@code 2^shift} apart. */
public record RowBand(List<BandPart> parts, long width, int steps, int shift) {
    public long rows() {
        return parts.getFirst().rows().extent();
    }

    /** In each of so many rounds. */
    public int warps(int rounds) {
        long turns = ceilDiv(rows(), (long) steps << shift);
        return Math.toIntExact(ceilDiv((turns << shift) * width, (long) Kernel.WARP * rounds));
    }
}
