package dev.tilework.conformance;

import dev.tilework.Resize.Filter;
import java.util.Arrays;

/** Resizes one plane as each library describes it, with a dense matrix of weights for each axis. */
final class ResizeOracle {
    private ResizeOracle() {}

    /** How far a byte may be from {@link #resize}'s value. */
    static double tolerance(Filter filter) {
        return filter == Filter.OPENCV_CUBIC || filter == Filter.OPENCV_AREA ? 0.65 : 0;
    }

    static double[][] resize(double[][] plane, int height, int width, Filter filter, boolean bytes) {
        int high = plane.length;
        int wide = plane[0].length;
        boolean pillow = filter.name().startsWith("PILLOW");
        boolean grows = height > high || width > wide;
        if (bytes && (filter == Filter.OPENCV_LINEAR || (filter == Filter.OPENCV_AREA && grows))) {
            return openCvLinear(plane, height, width, filter);
        }
        double[][] across = weights(filter, wide, width, grows);
        double[][] down = weights(filter, high, height, grows);
        boolean rounds = bytes && pillow;
        double[][] result = pillow && high > 100 * wide && height < high
                ? turned(apply(across, turned(apply(down, plane, rounds)), rounds))
                : apply(down, turned(apply(across, turned(plane), rounds)), rounds);
        for (double[] row : result) {
            Arrays.setAll(row, x -> bytes ? Math.clamp(row[x], 0, 255) : row[x]);
        }
        return result;
    }

    private static double[][] turned(double[][] plane) {
        double[][] turned = new double[plane[0].length][plane.length];
        for (int y = 0; y < plane.length; y++) {
            for (int x = 0; x < turned.length; x++) {
                turned[x][y] = plane[y][x];
            }
        }
        return turned;
    }

    private static double[][] apply(double[][] weights, double[][] plane, boolean asPillow) {
        double[][] result = new double[weights.length][plane[0].length];
        for (int y = 0; y < result.length; y++) {
            for (int from = 0; from < plane.length; from++) {
                double exact = weights[y][from];
                double weight =
                        asPillow ? Math.signum(exact) * Math.floor(Math.abs(exact) * 0x1p22 + 0.5) / 0x1p22 : exact;
                for (int x = 0; weight != 0 && x < result[y].length; x++) {
                    result[y][x] += weight * plane[from][x];
                }
            }
            for (int x = 0; asPillow && x < result[y].length; x++) {
                result[y][x] = Math.clamp(Math.floor(result[y][x] + 0.5), 0, 255);
            }
        }
        return result;
    }

    private static double[][] weights(Filter filter, int from, int to, boolean grows) {
        double[][] weights = new double[to][from];
        double scale = filter.name().startsWith("PILLOW") ? (double) from / to : 1 / ((double) to / from);
        double walked = scale / 2;
        for (int i = 0; i < to; i++, walked += scale) {
            double[] row = weights[i];
            if (filter == Filter.PILLOW_NEAREST || filter == Filter.OPENCV_NEAREST) {
                row[Math.min((int) (filter == Filter.PILLOW_NEAREST ? walked : i * scale), from - 1)] = 1;
                continue;
            }
            double at = position(filter, i, from, to);
            for (int j = -4; j < from + 4; j++) {
                double x = Math.abs(j + 0.5 - (i + 0.5) * scale) / Math.max(scale, 1);
                double overlap = Math.min(j + 1, (i + 1) * scale) - Math.max(j, i * scale);
                boolean inside = j >= 0 && j < from;
                row[Math.clamp(j, 0, from - 1)] += switch (filter) {
                    case PILLOW_BILINEAR -> inside ? Math.max(1 - x, 0) : 0;
                    case PILLOW_BICUBIC -> inside ? keys(x, -0.5) : 0;
                    case PILLOW_LANCZOS ->
                        !inside || x >= 3
                                ? 0
                                : x == 0
                                        ? 1
                                        : Math.sin(Math.PI * x)
                                                * Math.sin(Math.PI * x / 3)
                                                * 3
                                                / (Math.PI * x * Math.PI * x);
                    case OPENCV_CUBIC -> keys(Math.abs(j - at), -0.75);
                    default ->
                        filter == Filter.OPENCV_LINEAR || grows
                                ? Math.max(1 - Math.abs(j - at), 0)
                                : overlap > 1e-3 ? overlap : 0;
                };
            }
            double sum = Arrays.stream(row).sum();
            Arrays.setAll(row, j -> row[j] / sum);
        }
        return weights;
    }

    private static double keys(double x, double a) {
        return x < 1 ? (a + 2) * x * x * x - (a + 3) * x * x + 1 : x < 2 ? a * (x * x * x - 5 * x * x + 8 * x - 4) : 0;
    }

    /** Where OpenCV interpolates. */
    private static double position(Filter filter, int i, int from, int to) {
        double inverse = (double) to / from;
        if (filter != Filter.OPENCV_AREA) {
            return (float) ((i + 0.5) * (1 / inverse) - 0.5);
        }
        double whole = Math.floor(i * (1 / inverse));
        return whole + Math.max((float) (i + 1 - (whole + 1) * inverse), 0) % 1;
    }

    private static double[][] openCvLinear(double[][] plane, int height, int width, Filter filter) {
        double[][] result = new double[height][width];
        for (int y = 0; y < height; y++) {
            double atY = position(filter, y, plane.length, height);
            for (int x = 0; x < width; x++) {
                double atX = Math.clamp(position(filter, x, plane[0].length, width), 0, plane[0].length - 1);
                long sum = 2;
                for (int dy = 0; dy < 2; dy++) {
                    double[] row = plane[Math.clamp((int) Math.floor(atY) + dy, 0, plane.length - 1)];
                    long across = Math.round(row[(int) atX]) * elevenBits(atX, 0)
                            + Math.round(row[Math.min((int) atX + 1, row.length - 1)]) * elevenBits(atX, 1);
                    sum += ((across >> 4) * elevenBits(atY, dy)) >> 16;
                }
                result[y][x] = (double) (sum >> 2);
            }
        }
        return result;
    }

    private static long elevenBits(double position, int tap) {
        float fraction = (float) (position - Math.floor(position));
        return (long) Math.rint((tap == 0 ? 1 - fraction : fraction) * 2048);
    }
}
