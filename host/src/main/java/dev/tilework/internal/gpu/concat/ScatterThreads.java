package dev.tilework.internal.gpu.concat;

import dev.tilework.internal.gpu.common.Kernel;

/**
 * How the scatter template moves one group: down the columns, or along the rows if its inputs are wide.
 *
 * @param columns the elements in a row
 * @param threadsPerColumn 0 if it goes along the rows
 * @param teamShift log2 of the lanes that share a row
 */
public record ScatterThreads(int columns, int threadsPerColumn, int teamShift) {
    /**
     * Going along rows has a cost for each row, and going down columns one for each element. Rows win from about this
     * many bytes, times the square of the element size.
     */
    private static final int WIDE_ELEMENTS = 64;

    public static ScatterThreads of(ColumnGroup group, int elementBytes, long rows) {
        int word = Math.min(elementBytes, Integer.BYTES);
        double mean = (double) group.width() / group.segments().size();
        if (mean >= WIDE_ELEMENTS * word * word) {
            return new ScatterThreads(1, 0, teamShift(mean));
        }
        int columns = group.width() / word;
        return new ScatterThreads(columns, Math.clamp(Kernel.THREADS / columns, 1, (int) rows), 0);
    }

    /** A lane takes 8 to 16 words of a row. At least four lanes are needed for the bytes at its ends. */
    private static int teamShift(double meanWidth) {
        return Math.clamp(Math.getExponent(meanWidth / 32), 2, 5);
    }
}
