package dev.tilework.internal.cpu.tile;

import static java.lang.Math.fma;

import java.util.Arrays;
import java.util.function.IntToDoubleFunction;

/**
 * Eight terms of a polynomial, lowest power first. The JIT vectorises a loop that reads them from fields. From an array, it
 * could not tell that the loop's stores leave them alone.
 */
record Terms(double k0, double k1, double k2, double k3, double k4, double k5, double k6, double k7) {
    static Terms of(IntToDoubleFunction coefficient) {
        double[] k = new double[8];
        Arrays.setAll(k, coefficient);
        return new Terms(k[0], k[1], k[2], k[3], k[4], k[5], k[6], k[7]);
    }

    /** Goes on by Horner's rule, from the sum of the higher terms. */
    double after(double sum, double x) {
        double high = fma(fma(fma(fma(sum, x, k7), x, k6), x, k5), x, k4);
        return fma(fma(fma(fma(high, x, k3), x, k2), x, k1), x, k0);
    }

    float after(float sum, float x) {
        float high = fma(fma(fma(fma(sum, x, (float) k7), x, (float) k6), x, (float) k5), x, (float) k4);
        return fma(fma(fma(fma(high, x, (float) k3), x, (float) k2), x, (float) k1), x, (float) k0);
    }
}
