package dev.tilework.internal.gpu.convert;

import dev.tilework.internal.move.Region;
import java.util.List;

/**
 * A region as the general converting kernels see it: rows along the target's innermost dim. A thread's item is four
 * elements of a row or, in a fill, 16 bytes. Strides count bytes, or half bytes on a side with 4-bit elements.
 *
 * @param fromBits 0 for a fill
 * @param row the elements of one row
 * @param dims the dims that lead from row to row, innermost first
 * @param leadMask the low bits of a row's target address that make its first item start early, so that the others are aligned
 */
public record ConvertRegion(
        Region region,
        int fromBits,
        int toBits,
        List<Instruction> program,
        ConvertDim row,
        List<ConvertDim> dims,
        int leadMask,
        int itemsPerRow,
        int items) {
    ConvertRegion(
            Region region,
            int fromBits,
            int toBits,
            List<Instruction> program,
            ConvertDim row,
            List<ConvertDim> dims,
            int leadMask,
            int itemsPerRow) {
        this(region, fromBits, toBits, program, row, dims, leadMask, itemsPerRow, items(dims, itemsPerRow));
    }

    private static int items(List<ConvertDim> dims, int itemsPerRow) {
        long items = itemsPerRow;
        for (ConvertDim dim : dims) {
            items *= dim.extent();
        }
        return Math.toIntExact(items);
    }
}
