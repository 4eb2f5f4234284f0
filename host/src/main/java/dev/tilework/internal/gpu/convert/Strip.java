package dev.tilework.internal.gpu.convert;

import dev.tilework.internal.move.Region;
import java.util.List;

/**
 * A region as the convert kernels walk it: rows along the target's innermost dim, cut into slots of four elements or, in a
 * fill, of 16 bytes. Strides count bytes, or half bytes on a side with 4-bit elements.
 *
 * @param fromBits 0 for a fill
 * @param row the elements of one row
 * @param dims what steps from row to row, innermost first
 * @param leadMask the low bits of a row's target address that make its first slot start early, so that the others are aligned
 */
public record Strip(
        Region region,
        int fromBits,
        int toBits,
        List<Instruction> program,
        ConvertDim row,
        List<ConvertDim> dims,
        int leadMask,
        int slotsPerRow,
        int slots) {
    Strip(
            Region region,
            int fromBits,
            int toBits,
            List<Instruction> program,
            ConvertDim row,
            List<ConvertDim> dims,
            int leadMask,
            int slotsPerRow) {
        this(region, fromBits, toBits, program, row, dims, leadMask, slotsPerRow, slots(dims, slotsPerRow));
    }

    private static int slots(List<ConvertDim> dims, int slotsPerRow) {
        long slots = slotsPerRow;
        for (ConvertDim dim : dims) {
            slots *= dim.extent();
        }
        return Math.toIntExact(slots);
    }
}
