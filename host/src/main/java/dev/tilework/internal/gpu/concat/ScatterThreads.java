package dev.tilework.internal.gpu.concat;

import dev.tilework.internal.gpu.common.Kernel;

/**
 * How the scatter template moves one group: down the columns, or along the rows if its inputs are wide.
 *
 * @param columns the units in a row
 * @param threadsPerColumn 0 if it goes along the rows
 * @param teamShift a row's team has 2 to the power of this many lanes
 */
public record ScatterThreads(int columns, int threadsPerColumn, int teamShift) {
    /** Teams pay for the ends of each row, and columns for each unit, so wider units make rows need more of them. */
    private static final int WIDE_UNITS = 64;

    public static ScatterThreads of(ColumnGroup group, int unit, long rows) {
        int word = Math.min(unit, Integer.BYTES);
        double mean = (double) group.width() / group.segments().size();
        if (mean >= WIDE_UNITS * word * word) {
            return new ScatterThreads(1, 0, teamShift(mean));
        }
        int columns = group.width() / word;
        return new ScatterThreads(columns, Math.clamp(Kernel.THREADS / columns, 1, (int) rows), 0);
    }

    /** A lane takes 8 to 16 words of a row. Four lanes are needed for its ends. */
    private static int teamShift(double meanWidth) {
        return Math.clamp(Math.getExponent(meanWidth / 32), 2, 5);
    }
}
