package dev.tilework.internal.cpu.tile;

import static dev.tilework.internal.number.NdtriCoefficients.DOUBLE_CENTRE;
import static dev.tilework.internal.number.NdtriCoefficients.DOUBLE_CENTRE_ORIGIN;
import static dev.tilework.internal.number.NdtriCoefficients.DOUBLE_LOG;
import static java.lang.foreign.ValueLayout.JAVA_DOUBLE;

import dev.tilework.internal.number.Ndtri;
import java.lang.foreign.MemorySegment;
import java.util.Arrays;

/** {@link Ndtri#of(double)} on a tile, in the way of {@link FloatNdtri}. */
final class DoubleNdtri {
    private static final long LEAST_CENTRAL = Double.doubleToRawLongBits(Ndtri.DOUBLE_LEAST_CENTRAL);
    private static final long MOST_CENTRAL = Double.doubleToRawLongBits(0.25);

    /** An integer in this double's mantissa converts by a subtraction, which needs no AVX-512. */
    private static final double TWO_TO_52 = 0x1p52;

    private static final long TWO_TO_52_BITS = Double.doubleToRawLongBits(TWO_TO_52);
    private static final long BIAS = 1023;

    /** The centre's polynomial takes this many terms in each pass. */
    private static final int TERMS = 12;

    private DoubleNdtri() {}

    static void apply(Tile tile, int count) {
        Tile.DoubleWork work = tile.doubleWork();
        double[] values = tile.doubles;
        products(values, work.first, count);
        MemorySegment.copy(work.first, 0, tile.longMemory, JAVA_DOUBLE, 0, count);
        markTails(tile.longs, tile.ints, count);
        split(tile.longs, work.bits, count);
        MemorySegment.copy(tile.longMemory, JAVA_DOUBLE, 0, work.first, 0, count);
        MemorySegment.copy(work.bitMemory, JAVA_DOUBLE, 0, work.second, 0, count);
        logarithms(work.first, work.second, count);
        Arrays.fill(work.first, 0, count, 0);
        for (int first = DOUBLE_CENTRE.length - TERMS; first >= 0; first -= TERMS) {
            addTerms(first, work.second, work.first, count);
        }
        int tails = tile.listMarked(count);
        for (int i = 0; i < tails; i++) {
            work.second[i] = Ndtri.of(values[tile.ints[i]]);
        }
        centres(work.first, values, count);
        for (int i = 0; i < tails; i++) {
            values[tile.ints[i]] = work.second[i];
        }
    }

    private static void products(double[] values, double[] products, int count) {
        for (int i = 0; i < count; i++) {
            products[i] = Math.fma(-values[i], values[i], values[i]);
        }
    }

    private static void markTails(long[] products, int[] marks, int count) {
        for (int i = 0; i < count; i++) {
            marks[i] = (int) ((products[i] | (products[i] - LEAST_CENTRAL) | (MOST_CENTRAL - products[i])) >>> 63);
        }
    }

    /** Leaves the mantissas in place. */
    private static void split(long[] products, long[] exponents, int count) {
        for (int i = 0; i < count; i++) {
            long shifted = products[i] + ((BIAS << 52) - Ndtri.DOUBLE_MANTISSA_START);
            exponents[i] = (shifted >>> 52) | TWO_TO_52_BITS;
            products[i] = (shifted & ((1L << 52) - 1)) + Ndtri.DOUBLE_MANTISSA_START;
        }
    }

    /** Replaces the exponents. */
    private static void logarithms(double[] mantissas, double[] exponents, int count) {
        double k0 = DOUBLE_LOG[0];
        double k1 = DOUBLE_LOG[1];
        double k2 = DOUBLE_LOG[2];
        double k3 = DOUBLE_LOG[3];
        double k4 = DOUBLE_LOG[4];
        double k5 = DOUBLE_LOG[5];
        double k6 = DOUBLE_LOG[6];
        double k7 = DOUBLE_LOG[7];

        for (int i = 0; i < count; i++) {
            double s = (mantissas[i] - 1) / (mantissas[i] + 1);
            double square = s * s;
            double sum = k7;
            sum = Math.fma(sum, square, k6);
            sum = Math.fma(sum, square, k5);
            sum = Math.fma(sum, square, k4);
            sum = Math.fma(sum, square, k3);
            sum = Math.fma(sum, square, k2);
            sum = Math.fma(sum, square, k1);
            sum = Math.fma(sum, square, k0);

            exponents[i] = Math.fma(s, sum, -2 - DOUBLE_CENTRE_ORIGIN - (exponents[i] - (TWO_TO_52 + BIAS)));
        }
    }

    private static void addTerms(int first, double[] logarithms, double[] sums, int count) {
        double k0 = DOUBLE_CENTRE[first];
        double k1 = DOUBLE_CENTRE[first + 1];
        double k2 = DOUBLE_CENTRE[first + 2];
        double k3 = DOUBLE_CENTRE[first + 3];
        double k4 = DOUBLE_CENTRE[first + 4];
        double k5 = DOUBLE_CENTRE[first + 5];
        double k6 = DOUBLE_CENTRE[first + 6];
        double k7 = DOUBLE_CENTRE[first + 7];
        double k8 = DOUBLE_CENTRE[first + 8];
        double k9 = DOUBLE_CENTRE[first + 9];
        double k10 = DOUBLE_CENTRE[first + 10];
        double k11 = DOUBLE_CENTRE[first + 11];

        for (int i = 0; i < count; i++) {
            double x = logarithms[i];
            double sum = sums[i];
            sum = Math.fma(sum, x, k11);
            sum = Math.fma(sum, x, k10);
            sum = Math.fma(sum, x, k9);
            sum = Math.fma(sum, x, k8);
            sum = Math.fma(sum, x, k7);
            sum = Math.fma(sum, x, k6);
            sum = Math.fma(sum, x, k5);
            sum = Math.fma(sum, x, k4);
            sum = Math.fma(sum, x, k3);
            sum = Math.fma(sum, x, k2);
            sum = Math.fma(sum, x, k1);
            sum = Math.fma(sum, x, k0);

            sums[i] = sum;
        }
    }

    private static void centres(double[] factors, double[] values, int count) {
        for (int i = 0; i < count; i++) {
            values[i] = Math.fma(values[i], factors[i], -0.5 * factors[i]);
        }
    }
}
