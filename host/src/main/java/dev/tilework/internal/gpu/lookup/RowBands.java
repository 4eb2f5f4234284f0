package dev.tilework.internal.gpu.lookup;

import dev.tilework.internal.gpu.common.GpuTiling;
import dev.tilework.internal.gpu.convert.Programs;
import java.util.List;

/**
 * The tiling of a move with indices or nulls.
 *
 * @param rounds the grid is cut into this many parts, each with some warps of every band
 * @param far whether a table's rows or strides need 64 bits
 * @param faultOperand the operand, after all of the move's, where a bad index is reported
 */
public record RowBands(List<RowBand> bands, Programs programs, int rounds, boolean far, int faultOperand)
        implements GpuTiling {
    @Override
    public String routine() {
        return far ? "lookup_far" : "lookup_" + programs.wordBits();
    }

    @Override
    public String toString() {
        return bands.size() + (bands.size() == 1 ? " band" : " bands") + " of rows";
    }
}
