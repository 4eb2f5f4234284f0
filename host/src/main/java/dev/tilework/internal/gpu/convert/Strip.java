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
        Dim row,
        List<Dim> dims,
        int leadMask,
        int slotsPerRow,
        int slots) {
    Strip(
            Region region,
            int fromBits,
            int toBits,
            List<Instruction> program,
            Dim row,
            List<Dim> dims,
            int leadMask,
            int slotsPerRow) {
        this(region, fromBits, toBits, program, row, dims, leadMask, slotsPerRow, slots(dims, slotsPerRow));
    }

    /** The position stride is in elements along the row, in the dim that counts the parts of a row that has been cut */
    public record Dim(long extent, long sourceStride, long targetStride, long entryStride, int positionStride) {}

    private static int slots(List<Dim> dims, int slotsPerRow) {
        long slots = slotsPerRow;
        for (Dim dim : dims) {
            slots *= dim.extent();
        }
        return Math.toIntExact(slots);
    }
}
