package dev.tilework.internal.cpu.reduce;

import dev.tilework.internal.move.IndexedDim;
import dev.tilework.internal.move.Offsets;
import java.util.Arrays;

/**
 * Scales lines to length 1, with the arithmetic of reduce.cuh. A float64 holds the square of any narrower float. A line of float64 is first
 * scaled by a power of two, which brings its greatest magnitude near 1.
 */
final class Norms {
    private Norms() {}

    static void along(LineAccess lines, Offsets at) {
        IndexedDim axis = lines.reduce.axis();
        double[] values = lines.buffers.doubles;
        double greatest = 0;
        for (long position = 0; lines.wide && position < axis.extent(); position += LineAccess.LENGTH) {
            int count = read(lines, at, position, axis, lines.tileLengthAt(position));
            for (int i = 0; i < count; i++) {
                greatest = Math.max(greatest, Math.abs(values[i]));
            }
        }
        double scale = lines.wide ? scaleFor(greatest) : 1;
        int parts = lines.reduce.parts();
        double[] sums = lines.buffers.sums[0];
        Arrays.fill(sums, 0, parts, 0);
        for (long position = 0; position < axis.extent(); position += LineAccess.LENGTH) {
            deal(sums, parts, values, scale, read(lines, at, position, axis, lines.tileLengthAt(position)));
        }
        for (int left = parts / 2; left > 0; left /= 2) {
            for (int i = 0; i < left; i++) {
                sums[i] = sums[2 * i] + sums[2 * i + 1];
            }
        }
        double norm = normOf(sums[0]);
        for (long position = 0; position < axis.extent(); position += LineAccess.LENGTH) {
            int count = lines.tileLengthAt(position);
            if (axis.extent() > LineAccess.LENGTH) {
                read(lines, at, position, axis, count);
            }
            if (lines.wide) {
                divide(values, scale, norm, count);
            } else {
                multiply(lines.buffers.floats, values, 1 / norm, count);
            }
            lines.write(lines.reals(), at, position, axis, count);
        }
    }

    static void across(LineAccess lines, Offsets at, IndexedDim dim, int count) {
        long length = lines.reduce.axis().extent();
        double[] values = lines.buffers.doubles;
        double[] scales = lines.buffers.scales;
        Arrays.fill(scales, 0, count, lines.wide ? 0 : 1);
        for (long position = 0; lines.wide && position < length; position++) {
            read(lines, at, position, dim, count);
            for (int i = 0; i < count; i++) {
                scales[i] = Math.max(scales[i], Math.abs(values[i]));
            }
        }
        for (int i = 0; i < count && lines.wide; i++) {
            scales[i] = scaleFor(scales[i]);
        }
        sumSquares(lines, at, dim, count, 0, lines.reduce.parts(), 0);
        double[] norms = lines.buffers.sums[0];
        for (int i = 0; i < count; i++) {
            norms[i] = lines.wide ? normOf(norms[i]) : 1 / normOf(norms[i]);
        }
        for (long position = 0; position < length; position++) {
            read(lines, at, position, dim, count);
            if (lines.wide) {
                divide(values, scales, norms, count);
            } else {
                multiply(lines.buffers.floats, values, norms, count);
            }
            lines.write(lines.reals(), at, position, dim, count);
        }
    }

    /** Sums the squares of some parts of the lines into {@code buffers.sums[level]}. */
    private static void sumSquares(
            LineAccess lines, Offsets at, IndexedDim dim, int count, int first, int parts, int level) {
        double[] sums = lines.buffers.sums[level];
        if (parts > 1) {
            sumSquares(lines, at, dim, count, first, parts / 2, level);
            sumSquares(lines, at, dim, count, first + parts / 2, parts / 2, level + 1);
            Means.add(sums, lines.buffers.sums[level + 1], count);
            return;
        }
        Arrays.fill(sums, 0, count, 0);
        for (long position = first; position < lines.reduce.axis().extent(); position += lines.reduce.parts()) {
            addSquares(sums, lines.buffers.doubles, lines.buffers.scales, read(lines, at, position, dim, count));
        }
    }

    /** Reads elements into {@code buffers.doubles}, and returns their count. */
    private static int read(LineAccess lines, Offsets at, long position, IndexedDim dim, int count) {
        lines.read(at, position, dim, count, lines.reals());
        float[] floats = lines.buffers.floats;
        double[] doubles = lines.buffers.doubles;
        for (int i = 0, end = lines.wide ? 0 : count; i < end; i++) {
            doubles[i] = floats[i];
        }
        return count;
    }

    private static double scaleFor(double greatest) {
        return Math.scalb(1.0, -Math.clamp(Math.getExponent(greatest), Double.MIN_EXPONENT, -Double.MIN_EXPONENT));
    }

    /** A zero vector is divided by 1. */
    private static double normOf(double squares) {
        return squares == 0 ? 1 : Math.sqrt(squares);
    }

    /**
     * Adds each square to its part's sum, round robin. A tile starts at a multiple of {@code parts}, which is a power
     * of two.
     */
    private static void deal(double[] sums, int parts, double[] values, double scale, int count) {
        int whole = parts < 4 ? 0 : count & -parts;
        // Four sums stay in registers, and hide each other's latency.
        for (int part = 0; part < parts && whole > 0; part += 4) {
            double a = sums[part];
            double b = sums[part + 1];
            double c = sums[part + 2];
            double d = sums[part + 3];
            for (int i = part; i < whole; i += parts) {
                a = plusSquare(a, values[i] * scale);
                b = plusSquare(b, values[i + 1] * scale);
                c = plusSquare(c, values[i + 2] * scale);
                d = plusSquare(d, values[i + 3] * scale);
            }
            sums[part] = a;
            sums[part + 1] = b;
            sums[part + 2] = c;
            sums[part + 3] = d;
        }
        for (int i = whole; i < count; i++) {
            sums[i & (parts - 1)] = plusSquare(sums[i & (parts - 1)], values[i] * scale);
        }
    }

    private static double plusSquare(double sum, double value) {
        return Math.fma(value, value, sum);
    }

    private static void addSquares(double[] sums, double[] values, double[] scales, int count) {
        for (int i = 0; i < count; i++) {
            sums[i] = plusSquare(sums[i], values[i] * scales[i]);
        }
    }

    private static void multiply(float[] results, double[] values, double factor, int count) {
        for (int i = 0; i < count; i++) {
            results[i] = (float) (values[i] * factor);
        }
    }

    private static void multiply(float[] results, double[] values, double[] factors, int count) {
        for (int i = 0; i < count; i++) {
            results[i] = (float) (values[i] * factors[i]);
        }
    }

    private static void divide(double[] values, double scale, double norm, int count) {
        for (int i = 0; i < count; i++) {
            values[i] = values[i] * scale / norm;
        }
    }

    private static void divide(double[] values, double[] scales, double[] norms, int count) {
        for (int i = 0; i < count; i++) {
            values[i] = values[i] * scales[i] / norms[i];
        }
    }
}
