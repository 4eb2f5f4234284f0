package dev.tilework.internal.number;

import static dev.tilework.internal.number.NdtriCoefficients.*;
import static dev.tilework.internal.number.NdtriCoefficients.DOUBLE_CENTRE;
import static dev.tilework.internal.number.NdtriCoefficients.DOUBLE_CENTRE_ORIGIN;
import static dev.tilework.internal.number.NdtriCoefficients.DOUBLE_LOG;
import static dev.tilework.internal.number.NdtriCoefficients.FLOAT_CENTRE;
import static dev.tilework.internal.number.NdtriCoefficients.FLOAT_CENTRE_ORIGIN;
import static dev.tilework.internal.number.NdtriCoefficients.FLOAT_LOG;

/**
 * The inverse normal CDF as (p - 1/2) times a polynomial in w = -log2(4p(1 - p)), or in its root in the tails. The CPU's tile
 * passes and ndtri.cuh do the same correctly rounded operations in the same order, so all three give the same bits.
 */
public final class NdtriMath {
    /** The least p(1 - p) that the centre polynomial takes. NaN and all p outside (0, 1) fail that test too. */
    public static final float FLOAT_LEAST_CENTRAL = Math.scalb(0.25f, -(int) FLOAT_CENTRE_END);

    public static final double DOUBLE_LEAST_CENTRAL = Math.scalb(0.25, -(int) DOUBLE_CENTRE_END);

    /** The bits of 2/3 and of sqrt(1/2), where the logarithms' mantissa ranges start. */
    public static final int FLOAT_MANTISSA_START = 0x3F2A_AAAB;

    public static final long DOUBLE_MANTISSA_START = 0x3FE6_A09E_667F_3BCDL;

    private NdtriMath() {}

    public static float of(float p) {
        float t = Math.fma(-p, p, p);
        float factor;
        if (t >= FLOAT_LEAST_CENTRAL) {
            factor = polynomial(FLOAT_CENTRE, 0, FLOAT_CENTRE.length - 1, minusLog2(t, -2 - FLOAT_CENTRE_ORIGIN));
        } else if (t > 0) {
            // Scaling makes subnormals normal.
            float w = minusLog2(t * 0x1p24f, 22);
            float root = (float) Math.sqrt(w);
            int piece = 0;
            while (root > FLOAT_TAIL[piece]) {
                piece += FLOAT_TAIL_DEGREE + 3;
            }
            // Add back the rounding error of the root. The origin of this piece of the polynomial is close enough to
            // divide by.
            float origin = FLOAT_TAIL[piece + 1];
            float x = Math.fma(Math.fma(-root, root, w), 0.5f / origin, root - origin);
            // The tail is rare enough to afford its last step in double.
            double rest = (double) x * polynomial(FLOAT_TAIL, piece + 3, FLOAT_TAIL_DEGREE - 1, x);
            return (float) ((p - 0.5) * (FLOAT_TAIL[piece + 2] + rest));
        } else {
            return p == 0 ? Float.NEGATIVE_INFINITY : p == 1 ? Float.POSITIVE_INFINITY : Float.NaN;
        }
        return Math.fma(p, factor, -0.5f * factor);
    }

    public static double of(double p) {
        double t = Math.fma(-p, p, p);
        double factor;
        if (t >= DOUBLE_LEAST_CENTRAL) {
            factor = polynomial(DOUBLE_CENTRE, 0, DOUBLE_CENTRE.length - 1, minusLog2(t, -2 - DOUBLE_CENTRE_ORIGIN));
        } else if (t > 0) {
            double w = minusLog2(t * 0x1p54, 52);
            double root = Math.sqrt(w);
            int piece = 0;
            while (root > DOUBLE_TAIL[piece]) {
                piece += DOUBLE_TAIL_DEGREE + 3;
            }
            double origin = DOUBLE_TAIL[piece + 1];
            double x = Math.fma(Math.fma(-root, root, w), 0.5 / origin, root - origin);
            factor = polynomial(DOUBLE_TAIL, piece + 2, DOUBLE_TAIL_DEGREE, x);
        } else {
            return p == 0 ? Double.NEGATIVE_INFINITY : p == 1 ? Double.POSITIVE_INFINITY : Double.NaN;
        }
        return Math.fma(p, factor, -0.5 * factor);
    }

    private static float minusLog2(float t, float plus) {
        int bits = Float.floatToRawIntBits(t);
        int exponent = (bits - FLOAT_MANTISSA_START) >> 23;
        float f = Float.intBitsToFloat(bits - (exponent << 23)) - 1;
        return Math.fma(f, polynomial(FLOAT_LOG, 0, FLOAT_LOG.length - 1, f), plus - exponent);
    }

    private static double minusLog2(double t, double plus) {
        long bits = Double.doubleToRawLongBits(t);
        int exponent = (int) ((bits - DOUBLE_MANTISSA_START) >> 52);
        double m = Double.longBitsToDouble(bits - ((long) exponent << 52));
        double s = (m - 1) / (m + 1);
        return Math.fma(s, polynomial(DOUBLE_LOG, 0, DOUBLE_LOG.length - 1, s * s), plus - exponent);
    }

    private static float polynomial(float[] coefficients, int first, int degree, float x) {
        float sum = coefficients[first + degree];
        for (int i = degree - 1; i >= 0; i--) {
            sum = Math.fma(sum, x, coefficients[first + i]);
        }
        return sum;
    }

    private static double polynomial(double[] coefficients, int first, int degree, double x) {
        double sum = coefficients[first + degree];
        for (int i = degree - 1; i >= 0; i--) {
            sum = Math.fma(sum, x, coefficients[first + i]);
        }
        return sum;
    }
}
