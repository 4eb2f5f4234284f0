package dev.tilework.internal.gpu.concat;

import dev.tilework.internal.backend.Template;
import dev.tilework.internal.gpu.common.Geometry;
import dev.tilework.internal.gpu.common.Kernel;
import dev.tilework.internal.move.ConcatMatrix;
import java.util.ArrayList;
import java.util.List;

/**
 * Lays out the inputs of a concat's tile in shared memory, so that a warp's reads fall in different banks.
 *
 * @param elementBytes the largest power of two, up to a vector, that divides every width, stride and address
 */
public record Staging(ConcatMatrix matrix, Template template, int elementBytes) {
    /** The bytes in all of shared memory's banks. */
    private static final int BANKS_BYTES = Kernel.WARP * Integer.BYTES;

    /**
     * Whether inputs are staged at any word. Staged as vectors they could start in only eight banks, too few for a warp
     * that reads dozens of inputs.
     */
    public boolean byWords() {
        return template != Template.ALIGNED
                && elementBytes < Integer.BYTES
                && matrix.rowBytes() < (long) Long.BYTES * matrix.inputs();
    }

    /** The group that starts at a column, which is narrower than asked if it has too many inputs. */
    ColumnGroup group(long column, int width, int rows) {
        List<ColumnGroup.Segment> segments = new ArrayList<>();
        int items = 0;
        // The first vector stays unused, since the kernels read a place of 0 as "nothing to stage".
        int end = Kernel.VECTOR;
        int done = 0;
        for (int input = matrix.inputAt(column); done < width && segments.size() < ColumnGroup.MAX_SEGMENTS; input++) {
            long skipped = column + done - matrix.columns()[input];
            int taken = (int) Math.min(matrix.width(input) - skipped, width - done);
            int perRow = itemsPerRow(input, skipped, taken, rows);
            int own = perRow == 0 ? (int) spanItems(input, skipped, taken, rows) : rows * perRow;
            int place =
                    placeAfter(end, segments.isEmpty() ? 0 : segments.getLast().place(), done, width);
            segments.add(new ColumnGroup.Segment(input, skipped, done, taken, items, place, perRow));
            end = place
                    + own * Kernel.VECTOR
                    + (perRow == 0 ? 0 : Geometry.roundedUp(rows * (matrix.strides()[input] & 15) + 1));
            items += own;
            done += taken;
        }
        // A row's last words are read in whole vectors.
        int stagedBytes = template == Template.ALIGNED ? Kernel.VECTOR : Geometry.roundedUp(end + 2L * Kernel.VECTOR);
        return new ColumnGroup(column, done, segments, items, stagedBytes, Geometry.pitch(done, matrix.targetStride()));
    }

    private int placeAfter(int end, int previous, int column, int width) {
        if (!byWords()) {
            return (end - previous) % (2 * Kernel.VECTOR) == 0 ? end + Kernel.VECTOR : end;
        }
        if (end - previous < BANKS_BYTES / 2) {
            return end + Integer.BYTES;
        }
        // The columns that a warp takes at once are spread evenly over the banks.
        int together = Math.min(template == Template.GATHER ? BANKS_BYTES : Kernel.WARP * elementBytes, width);
        int bank = column * Kernel.WARP / together;
        return end + Math.floorMod(bank * Integer.BYTES - end, BANKS_BYTES);
    }

    /** The vectors that are loaded for each row, or 0 if it takes fewer to load the rows as one span. */
    int itemsPerRow(int input, long skipped, long width, long rows) {
        long stride = matrix.strides()[input];
        if (template == Template.ALIGNED) {
            return (int) (width / Kernel.VECTOR);
        }
        int items = (int) Geometry.vectorsTouched(width, matrix.phase(input) + skipped, stride);
        // Teams on adjacent rows would read the same banks.
        if (template == Template.SCATTER
                && elementBytes < Integer.BYTES
                && stride % BANKS_BYTES == 0
                && width >= BANKS_BYTES
                && width < 8 * BANKS_BYTES) {
            return items | 1;
        }
        return spanItems(input, skipped, width, rows) <= rows * items ? 0 : items;
    }

    long spanItems(int input, long skipped, long width, long rows) {
        long stride = matrix.strides()[input];
        if (Math.abs(stride) > Integer.MAX_VALUE / rows) {
            return Long.MAX_VALUE;
        }
        long reach = (rows - 1) * stride;
        return Geometry.vectorsTouched(
                Math.abs(reach) + width, matrix.phase(input) + skipped + Math.min(reach, 0), rows * stride);
    }
}
