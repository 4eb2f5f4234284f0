package dev.tilework.internal.cpu.tile;

import static dev.tilework.internal.number.NdtriCoefficients.DOUBLE_CENTRE;
import static dev.tilework.internal.number.NdtriCoefficients.DOUBLE_CENTRE_ORIGIN;
import static dev.tilework.internal.number.NdtriCoefficients.DOUBLE_LOG;
import static dev.tilework.internal.number.NdtriCoefficients.DOUBLE_TAIL;
import static dev.tilework.internal.number.NdtriCoefficients.DOUBLE_TAIL_DEGREE;

import dev.tilework.internal.cpu.jit.Copier;
import dev.tilework.internal.number.NdtriMath;
import java.lang.foreign.MemorySegment;
import java.util.Arrays;

/** {@link NdtriMath#of(double)} on a tile, in the way of {@link FloatNdtri}. */
final class DoubleNdtri {
    private static final long LEAST_CENTRAL = Double.doubleToRawLongBits(NdtriMath.DOUBLE_LEAST_CENTRAL);
    private static final long MOST_CENTRAL = Double.doubleToRawLongBits(0.25);
    private static final long BIAS = 1023;
    private static final Terms LOG = Terms.of(i -> DOUBLE_LOG[i]);
    private static final Terms LOW = Terms.of(i -> DOUBLE_CENTRE[i]);
    private static final Terms MIDDLE = Terms.of(i -> DOUBLE_CENTRE[8 + i]);
    private static final Terms HIGH = Terms.of(i -> DOUBLE_CENTRE[16 + i]);

    private final double[] results = new double[Tile.LENGTH];
    private final double[] logarithms = new double[Tile.LENGTH];
    private final MemorySegment bits = MemorySegment.ofArray(logarithms);
    private final double[] roots = new double[Tile.LENGTH];
    private final double[] offsets = new double[Tile.LENGTH];
    private final double[] sums = new double[Tile.LENGTH];

    static void apply(Tile tile, int count) {
        tile.doubleNdtri = tile.doubleNdtri == null ? new DoubleNdtri() : tile.doubleNdtri;
        tile.doubleNdtri.run(tile, count);
    }

    private void run(Tile tile, int count) {
        double[] values = tile.doubles;
        products(tile, 1, count);
        int tails = markTails(tile.longs, tile.marks, count);
        if (tails < count) {
            logarithms(tile, -2 - DOUBLE_CENTRE_ORIGIN, count);
            centres(values, count);
        } else {
            Arrays.fill(results, 0, count, 0);
        }
        boolean done = (tails - FloatNdtri.MANY_TAILS) * FloatNdtri.MANY_TAILS > count && tails(tile, count);
        for (int i = done || tails == 0 ? 0 : tile.listMarked(count); --i >= 0; ) {
            results[tile.marks[i]] = NdtriMath.of(values[tile.marks[i]]);
        }
        System.arraycopy(results, 0, values, 0, count);
    }

    private void products(Tile tile, double scale, int count) {
        for (int i = 0; i < count; i++) {
            logarithms[i] = Math.fma(-tile.doubles[i], tile.doubles[i], tile.doubles[i]) * scale;
        }
        Copier.copy(bits, 0, tile.memories[Tile.LONGS], 0, (long) count * Double.BYTES);
    }

    private static int markTails(long[] products, int[] marks, int count) {
        int tails = 0;
        for (int i = 0; i < count; i++) {
            marks[i] = (int) ((products[i] | (products[i] - LEAST_CENTRAL) | (MOST_CENTRAL - products[i])) >>> 63);
            tails += marks[i];
        }
        return tails;
    }

    /** Takes logarithms from the products' bits, and leaves the products' exponents in the tile's ints. */
    private void logarithms(Tile tile, double plus, int count) {
        split(tile.longs, tile.ints, count);
        Copier.copy(tile.memories[Tile.LONGS], 0, bits, 0, (long) count * Double.BYTES);
        for (int i = 0; i < count; i++) {
            double s = (logarithms[i] - 1) / (logarithms[i] + 1);
            logarithms[i] = Math.fma(s, LOG.after(0, s * s), plus - tile.ints[i]);
        }
    }

    /** Leaves the mantissas in place. */
    private static void split(long[] products, int[] exponents, int count) {
        for (int i = 0; i < count; i++) {
            long shifted = products[i] + ((BIAS << 52) - NdtriMath.DOUBLE_MANTISSA_START);
            exponents[i] = (int) ((shifted >>> 52) - BIAS);
            products[i] = (shifted & ((1L << 52) - 1)) + NdtriMath.DOUBLE_MANTISSA_START;
        }
    }

    private void centres(double[] values, int count) {
        for (int i = 0; i < count; i++) {
            sums[i] = MIDDLE.after(HIGH.after(0, logarithms[i]), logarithms[i]);
        }
        for (int i = 0; i < count; i++) {
            double factor = LOW.after(sums[i], logarithms[i]);
            results[i] = Math.fma(values[i], factor, -0.5 * factor);
        }
    }

    private boolean tails(Tile tile, int count) {
        products(tile, 0x1p54, count);
        logarithms(tile, 52, count);
        int least = tile.least(1, count);
        int most = -tile.least(-1, count);
        if (least <= -BIAS || most > 52) {
            return false;
        }
        for (int i = 0; i < count; i++) {
            roots[i] = Math.sqrt(logarithms[i]) * tile.marks[i];
        }
        double start = 0;
        for (int piece = 0; piece < DOUBLE_TAIL.length; start = DOUBLE_TAIL[piece], piece += DOUBLE_TAIL_DEGREE + 3) {
            // A logarithm is within 1 of 52 less the product's exponent.
            if (start * start <= 53 - least && DOUBLE_TAIL[piece] * DOUBLE_TAIL[piece] >= 51 - most) {
                highTerms(piece, count);
                take(piece, start, tile.doubles, count);
            }
        }
        return true;
    }

    private void highTerms(int piece, int count) {
        Terms terms = Terms.of(i -> DOUBLE_TAIL[piece + 10 + i]);
        double origin = DOUBLE_TAIL[piece + 1];
        double k16 = DOUBLE_TAIL[piece + 18];
        double k17 = DOUBLE_TAIL[piece + 19];
        for (int i = 0; i < count; i++) {
            double root = roots[i];
            double x = Math.fma(Math.fma(-root, root, logarithms[i]), 0.5 / origin, root - origin);
            sums[i] = terms.after(Math.fma(k17, x, k16), x);
            offsets[i] = x;
        }
    }

    private void take(int piece, double start, double[] values, int count) {
        Terms terms = Terms.of(i -> DOUBLE_TAIL[piece + 2 + i]);
        for (int i = 0; i < count; i++) {
            double factor = terms.after(sums[i], offsets[i]);
            double sign = Math.signum(roots[i] - start);
            double taken = 0.5 * sign * (sign + 1);
            results[i] = Math.fma(taken, Math.fma(values[i], factor, -0.5 * factor), (1 - taken) * results[i]);
        }
    }
}
