package dev.tilework.internal.cpu;

/** The constant shuffles that turn one vector from each of a few narrow columns into one vector of whole rows. */
final class Weave {
    static final int MAX_SOURCES = 4;

    private final int[] widths;
    private final int[] strides;
    private final int[] columns;
    private final int rowsPerStep;

    /** For each byte of the result, the source that it comes from and its place in that source's vector. */
    final byte[] owners;

    final byte[] lanes;

    Weave(int[] widths, int[] strides, int vectorBytes) {
        this.widths = widths;
        this.strides = strides;
        columns = new int[widths.length + 1];
        int longestStride = 0;
        for (int i = 0; i < widths.length; i++) {
            columns[i + 1] = columns[i] + widths[i];
            longestStride = Math.max(longestStride, strides[i]);
        }
        rowsPerStep = vectorBytes / Math.max(width(), longestStride);
        owners = new byte[vectorBytes];
        lanes = new byte[vectorBytes];
        int at = 0;
        for (int row = 0; row < rowsPerStep; row++) {
            for (int i = 0; i < widths.length; i++) {
                for (int column = 0; column < widths[i]; column++, at++) {
                    owners[at] = (byte) i;
                    lanes[at] = (byte) (row * strides[i] + column);
                }
            }
        }
    }

    int rowsPerStep() {
        return rowsPerStep;
    }

    int width() {
        return columns[widths.length];
    }

    int width(int source) {
        return widths[source];
    }

    int stride(int source) {
        return strides[source];
    }

    int column(int source) {
        return columns[source];
    }
}
