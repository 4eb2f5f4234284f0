package dev.tilework.internal.number;

/** A binary floating-point format, with the conversions that casts and pad values share. */
public enum FloatFormat {
    FLOAT64(64, 52, -1022, 0x7FEF_FFFF_FFFF_FFFFL, 0x7FF0_0000_0000_0000L, 0x7FF8_0000_0000_0000L),
    FLOAT32(32, 23, -126, 0x7F7F_FFFF, 0x7F80_0000, 0x7FC0_0000),
    FLOAT16(16, 10, -14, 0x7BFF, 0x7C00, 0x7E00),
    BFLOAT16(16, 7, -126, 0x7F7F, 0x7F80, 0x7FC0),
    E4M3FN(8, 3, -6, 0x7E, 0, 0x7F),
    E5M2(8, 2, -14, 0x7B, 0x7C, 0x7E),
    E2M1(4, 1, 0, 7, 0, 0),
    E1M2(4, 2, 0, 7, 0, 0),
    E8M0(8, 0, -127, 0xFE, 0, 0xFF),
    HIFLOAT8(8, 3, -22, 0x6E, 0x6F, 0x80);

    private final int bits;
    private final int mantissaBits;
    private final int minExponent;
    private final long maxCode;
    private final long infinityCode;
    private final long nanCode;

    /** A code of 0 for infinity or NaN means that the format has none. */
    FloatFormat(int bits, int mantissaBits, int minExponent, long maxCode, long infinityCode, long nanCode) {
        this.bits = bits;
        this.mantissaBits = mantissaBits;
        this.minExponent = minExponent;
        this.maxCode = maxCode;
        this.infinityCode = infinityCode;
        this.nanCode = nanCode;
    }

    public int bits() {
        return bits;
    }

    public int mantissaBits() {
        return mantissaBits;
    }

    public int minExponent() {
        return minExponent;
    }

    public long maxCode() {
        return maxCode;
    }

    public long infinityCode() {
        return infinityCode;
    }

    public long nanCode() {
        return nanCode;
    }

    /** The exact value of a code. */
    public double decode(long code) {
        return switch (this) {
            case FLOAT64 -> Double.longBitsToDouble(code);
            case E8M0 -> code == nanCode ? Double.NaN : Math.scalb(1.0, (int) code + minExponent);
            case HIFLOAT8 -> HiFloat8.decode((int) code);
            default -> (code & signBit()) == 0 ? decodeMagnitude(code) : -decodeMagnitude(code - signBit());
        };
    }

    /** The nearest code. Overflow gives infinity where there is one, else the largest value. */
    public long encode(double value) {
        if (Double.isNaN(value)) {
            return nanCode;
        }
        return switch (this) {
            case FLOAT64 -> Double.doubleToRawLongBits(value);
            case E8M0 -> value < 0 ? nanCode : Math.clamp(nearestPowerCode(value), 0, maxCode);
            case HIFLOAT8 -> HiFloat8.encode(value);
            default -> {
                long code = nearestMagnitudeCode(Math.abs(value));
                long sign = Double.doubleToRawLongBits(value) < 0 ? signBit() : 0;
                yield sign | Math.min(code, Math.max(maxCode, infinityCode));
            }
        };
    }

    /** Whether rounding alone, with no overflow or clamping, turns the value into a code. */
    public boolean holds(double value) {
        if (Double.isNaN(value)) {
            return nanCode != 0;
        }
        if (Double.isInfinite(value)) {
            return infinityCode != 0;
        }
        return switch (this) {
            case FLOAT64 -> true;
            case E8M0 -> value > 0 && nearestPowerCode(value) >= 0 && nearestPowerCode(value) <= maxCode;
            case HIFLOAT8 -> HiFloat8.encode(Math.abs(value)) != infinityCode;
            default -> nearestMagnitudeCode(Math.abs(value)) <= maxCode;
        };
    }

    private long signBit() {
        return 1L << (bits - 1);
    }

    private double decodeMagnitude(long code) {
        if (code > maxCode) {
            return code == infinityCode ? Double.POSITIVE_INFINITY : Double.NaN;
        }
        int binade = (int) Math.max((code >> mantissaBits) - 1, 0);
        return (double) (code - ((long) binade << mantissaBits)) * powerOfTwo(binade + minExponent - mantissaBits);
    }

    /** Codes count values in order, so a mantissa that rounds up carries into the exponent by itself. */
    private long nearestMagnitudeCode(double magnitude) {
        double bounded = Math.min(magnitude, 0x1p200);
        int exponent = Math.max(Math.getExponent(bounded), minExponent);
        long steps = (long) Math.rint(bounded * powerOfTwo(mantissaBits - exponent));
        return ((long) (exponent - minExponent) << mantissaBits) + steps;
    }

    /** The nearest power of two; a tie, at 1.5, goes up. */
    private long nearestPowerCode(double value) {
        return Math.getExponent(value) + ((Double.doubleToRawLongBits(value) >> 51) & 1) - minExponent;
    }

    private static double powerOfTwo(int exponent) {
        return Double.longBitsToDouble((exponent + 1023L) << 52);
    }
}
