package dev.tilework.internal.gpu;

/**
 * How the scatter template moves one group: down the columns, or along the rows, whichever takes fewer instructions.
 *
 * @param columns the units in a row
 * @param threadsPerColumn 0 if it goes along the rows
 * @param teamShift a row's team has 2 to the power of this many lanes
 */
public record Scatter(int columns, int threadsPerColumn, int teamShift) {
    public static Scatter of(ColumnGroup group, int unit, long rows) {
        int word = Math.min(unit, Integer.BYTES);
        double mean = (double) group.width() / group.segments().size();
        if (alongRows(mean) < downColumns(word, rows)) {
            return new Scatter(1, 0, teamShift(mean));
        }
        int columns = group.width() / word;
        return new Scatter(columns, Math.clamp(Geometry.THREADS / columns, 1, (int) rows), 0);
    }

    /** For each output vector, as counted in the PTX. */
    static double instructions(double meanWidth, int unit, long rows) {
        return Math.min(alongRows(meanWidth), downColumns(Math.min(unit, Integer.BYTES), rows));
    }

    private static double downColumns(int unit, long rows) {
        return (double) Geometry.VECTOR / unit * (4.7 + 45 / Math.min((double) rows, 64.0 / unit));
    }

    private static double alongRows(double meanWidth) {
        return 36 + 55.0 * Geometry.VECTOR * (1 << teamShift(meanWidth)) / meanWidth;
    }

    /** A lane takes 8 to 16 words of a row. Four lanes are needed for its ends. */
    private static int teamShift(double meanWidth) {
        return Math.clamp(Math.getExponent(meanWidth / 32), 2, 5);
    }
}
