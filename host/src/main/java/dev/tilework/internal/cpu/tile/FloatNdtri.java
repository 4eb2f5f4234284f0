package dev.tilework.internal.cpu.tile;

import static dev.tilework.internal.number.NdtriCoefficients.FLOAT_CENTRE;
import static dev.tilework.internal.number.NdtriCoefficients.FLOAT_CENTRE_ORIGIN;
import static dev.tilework.internal.number.NdtriCoefficients.FLOAT_LOG;
import static java.lang.foreign.ValueLayout.JAVA_FLOAT;

import dev.tilework.internal.number.Ndtri;
import java.lang.foreign.MemorySegment;

/**
 * {@link Ndtri#of(float)} on a tile, with the same bits. The centre's formula runs on every element, in loops that are short
 * enough to be vectorised; the few elements in a tail are then done again one by one. Coefficients are read before each loop,
 * since the JIT cannot tell that a store leaves them alone.
 */
final class FloatNdtri {
    private static final int LEAST_CENTRAL = Float.floatToRawIntBits(Ndtri.FLOAT_LEAST_CENTRAL);
    private static final int MOST_CENTRAL = Float.floatToRawIntBits(0.25f);
    private static final int ONE = Float.floatToRawIntBits(1);

    private FloatNdtri() {}

    static void apply(Tile tile, int count) {
        float[] values = tile.floats;
        float[] work = tile.floatWork().floats;
        int[] bits = tile.ints;
        products(values, work, count);
        MemorySegment.copy(work, 0, tile.intMemory, JAVA_FLOAT, 0, count);
        logarithms(bits, work, count);
        markTails(bits, count);
        int tails = tile.listMarked(count);
        for (int i = 0; i < tails; i++) {
            work[bits[i]] = Ndtri.of(values[bits[i]]);
        }
        centres(work, values, count);
        for (int i = 0; i < tails; i++) {
            values[bits[i]] = work[bits[i]];
        }
    }

    private static void products(float[] values, float[] products, int count) {
        for (int i = 0; i < count; i++) {
            products[i] = Math.fma(-values[i], values[i], values[i]);
        }
    }

    private static void markTails(int[] products, int count) {
        for (int i = 0; i < count; i++) {
            products[i] = (products[i] | (products[i] - LEAST_CENTRAL) | (MOST_CENTRAL - products[i])) >>> 31;
        }
    }

    private static void logarithms(int[] products, float[] values, int count) {
        float k0 = FLOAT_LOG[0];
        float k1 = FLOAT_LOG[1];
        float k2 = FLOAT_LOG[2];
        float k3 = FLOAT_LOG[3];
        float k4 = FLOAT_LOG[4];
        float k5 = FLOAT_LOG[5];
        float k6 = FLOAT_LOG[6];
        float k7 = FLOAT_LOG[7];
        float k8 = FLOAT_LOG[8];

        for (int i = 0; i < count; i++) {
            int exponent = (products[i] - Ndtri.FLOAT_MANTISSA_START) >> 23;
            // The mantissa less 1, with no move of bits into a float. A step above 1 is twice a step below it.
            int steps = products[i] - (exponent << 23) - ONE;
            float f = (float) (steps + Math.max(steps, 0)) * 0x1p-24f;
            float sum = k8;
            sum = Math.fma(sum, f, k7);
            sum = Math.fma(sum, f, k6);
            sum = Math.fma(sum, f, k5);
            sum = Math.fma(sum, f, k4);
            sum = Math.fma(sum, f, k3);
            sum = Math.fma(sum, f, k2);
            sum = Math.fma(sum, f, k1);
            sum = Math.fma(sum, f, k0);

            values[i] = Math.fma(f, sum, -2 - FLOAT_CENTRE_ORIGIN - (float) exponent);
        }
    }

    private static void centres(float[] logarithms, float[] values, int count) {
        float k0 = FLOAT_CENTRE[0];
        float k1 = FLOAT_CENTRE[1];
        float k2 = FLOAT_CENTRE[2];
        float k3 = FLOAT_CENTRE[3];
        float k4 = FLOAT_CENTRE[4];
        float k5 = FLOAT_CENTRE[5];
        float k6 = FLOAT_CENTRE[6];
        float k7 = FLOAT_CENTRE[7];
        float k8 = FLOAT_CENTRE[8];
        float k9 = FLOAT_CENTRE[9];

        for (int i = 0; i < count; i++) {
            float x = logarithms[i];
            float sum = k9;
            sum = Math.fma(sum, x, k8);
            sum = Math.fma(sum, x, k7);
            sum = Math.fma(sum, x, k6);
            sum = Math.fma(sum, x, k5);
            sum = Math.fma(sum, x, k4);
            sum = Math.fma(sum, x, k3);
            sum = Math.fma(sum, x, k2);
            sum = Math.fma(sum, x, k1);
            sum = Math.fma(sum, x, k0);

            values[i] = Math.fma(values[i], sum, -0.5f * sum);
        }
    }
}
