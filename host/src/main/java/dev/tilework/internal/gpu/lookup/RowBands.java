package dev.tilework.internal.gpu.lookup;

import static java.lang.Math.ceilDiv;

import dev.tilework.internal.gpu.common.GpuTiling;
import dev.tilework.internal.gpu.common.Kernel;
import dev.tilework.internal.gpu.convert.Programs;
import java.util.List;

/**
 * The tiling of a move with indices or nulls.
 *
 * @param rounds how often the bands take turns in the grid
 * @param far whether a table's rows or strides need 64 bits
 * @param faultOperand the operand, after all of the move's, where a bad index is reported
 */
public record RowBands(List<Band> bands, Programs programs, int rounds, boolean far, int faultOperand)
        implements GpuTiling {
    /** Parts that lie side by side in the same rows. A thread takes {@code steps} rows, {@code 2^shift} apart. */
    public record Band(List<BandPart> parts, long width, int steps, int shift) {
        public long rows() {
            return parts.getFirst().rows().extent();
        }

        /** In each of so many rounds. */
        public int warps(int rounds) {
            long turns = ceilDiv(rows(), (long) steps << shift);
            return Math.toIntExact(ceilDiv((turns << shift) * width, (long) Kernel.WARP * rounds));
        }
    }

    @Override
    public String routine() {
        return far ? "lookup_far" : "lookup_" + programs.wordBits();
    }

    @Override
    public String toString() {
        return bands.size() + (bands.size() == 1 ? " band" : " bands") + " of rows";
    }
}
