package dev.tilework.internal.number;

/** Huawei's tapered 8-bit float: the further the exponent is from 0, the fewer mantissa bits remain. */
final class HiFloat8 {
    private static final int SIGN = 0x80;
    private static final int INFINITY = 0x6F;
    private static final int MIN_NORMAL_EXPONENT = -15;
    private static final int DENORMAL_BIAS = 23;

    // Both are indexed by the count of exponent bits.
    private static final int[] PREFIX = {0x08, 0x10, 0x20, 0x40, 0x60};
    private static final int[] MANTISSA_BITS = {3, 3, 3, 2, 1};

    private HiFloat8() {}

    static double decode(int code) {
        if (code == SIGN) {
            return Double.NaN;
        }
        return code < SIGN ? decodeMagnitude(code) : -decodeMagnitude(code - SIGN);
    }

    private static double decodeMagnitude(int code) {
        if (code == INFINITY) {
            return Double.POSITIVE_INFINITY;
        }
        if (code < PREFIX[0]) {
            return code == 0 ? 0 : Math.scalb(1.0, code - DENORMAL_BIAS);
        }
        int exponentBits = PREFIX.length - 1;
        while (code < PREFIX[exponentBits]) {
            exponentBits--;
        }
        int mantissaBits = MANTISSA_BITS[exponentBits];
        int field = (code - PREFIX[exponentBits]) >> mantissaBits;
        int impliedOne = (1 << exponentBits) >> 1;
        int exponent = field < impliedOne ? impliedOne + field : -field;
        return Math.scalb((double) ((1 << mantissaBits) + code % (1 << mantissaBits)), exponent - mantissaBits);
    }

    /** Rounds to nearest, with ties away from zero. */
    static int encode(double value) {
        double magnitude = Math.abs(value);
        if (magnitude < 0x1p-23) {
            return 0;
        }
        int sign = value < 0 ? SIGN : 0;
        if (magnitude >= 0x1.4p15) {
            return sign | INFINITY;
        }
        int exponent = Math.getExponent(magnitude);
        int kept = exponent < MIN_NORMAL_EXPONENT ? 0 : MANTISSA_BITS[exponentBits(exponent)];
        long rounded = (Double.doubleToRawLongBits(magnitude) + (1L << (51 - kept))) & (-1L << (52 - kept));
        exponent = (int) (rounded >> 52) - 1023;
        if (exponent < MIN_NORMAL_EXPONENT) {
            return sign | Math.max(exponent + DENORMAL_BIAS, 1);
        }
        int exponentBits = exponentBits(exponent);
        int mantissaBits = MANTISSA_BITS[exponentBits];
        int field = exponent > 0 ? exponent - (1 << (exponentBits - 1)) : -exponent;
        int mantissa = (int) (rounded >> (52 - mantissaBits)) & ((1 << mantissaBits) - 1);
        return sign | PREFIX[exponentBits] | (field << mantissaBits) | mantissa;
    }

    private static int exponentBits(int exponent) {
        return Integer.SIZE - Integer.numberOfLeadingZeros(Math.abs(exponent));
    }
}
