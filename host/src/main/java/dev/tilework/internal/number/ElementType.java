package dev.tilework.internal.number;

/**
 * What the layers under the API know of a dtype.
 *
 * @param format the format of a float, or of each part of a complex number; null for the other kinds
 */
public record ElementType(String name, int bits, NumberKind kind, FloatFormat format) {
    /** The type that narrower floats are converted and scaled in. */
    public static final ElementType FLOAT32 = new ElementType("float32", 32, NumberKind.FLOAT, FloatFormat.FLOAT32);

    public static final ElementType FLOAT64 = new ElementType("float64", 64, NumberKind.FLOAT, FloatFormat.FLOAT64);
    public static final ElementType INT32 = new ElementType("int32", 32, NumberKind.SIGNED, null);
    public static final ElementType INT64 = new ElementType("int64", 64, NumberKind.SIGNED, null);

    public static final ElementType BOOL = new ElementType("bool", 8, NumberKind.BOOL, null);

    /** The type of raw memory. */
    public static final ElementType UINT8 = new ElementType("uint8", 8, NumberKind.UNSIGNED, null);

    public enum NumberKind {
        BOOL,
        SIGNED,
        UNSIGNED,
        FLOAT,
        COMPLEX
    }

    /** Bytes in an element, counting a pair of 4-bit elements as one. */
    public int wholeBytes() {
        return Math.max(bits / 8, 1);
    }

    /** Bytes in a count of elements that makes whole bytes. */
    public long bytes(long elements) {
        return (elements * bits) >> 3;
    }

    /** Whether float32 holds every value of this real type. */
    public boolean isExactInFloat() {
        return bits <= (format == null ? 16 : 32);
    }

    /** Whether this is a signed or unsigned integer type whose values an int holds. */
    public boolean isExactInInt() {
        return kind == NumberKind.SIGNED ? bits <= 32 : kind == NumberKind.UNSIGNED && bits < 32;
    }

    /** Whether this is bool, or an integer type whose values a long holds. */
    public boolean isExactInLong() {
        return format == null && (kind != NumberKind.UNSIGNED || bits < 64);
    }

    public long mask() {
        return bits >= 64 ? -1 : (1L << bits) - 1;
    }

    /** The integer that a code stands for; an unsigned 64-bit one keeps its bits. */
    public long integer(long code) {
        return switch (kind) {
            case BOOL -> code == 0 ? 0 : 1;
            case SIGNED -> code << (64 - bits) >> (64 - bits);
            default -> code;
        };
    }

    /** The code for a real number. Integers truncate toward zero and saturate, and take NaN as 0. */
    public long encode(double value) {
        return switch (kind) {
            case BOOL -> value == 0 ? 0 : 1;
            case SIGNED -> Math.clamp((long) value, ~(mask() >>> 1), mask() >>> 1) & mask();
            case UNSIGNED -> {
                if (bits < 64) {
                    yield Math.clamp((long) value, 0, mask());
                }
                yield value >= 0x1p63 ? (long) (value - 0x1p63) | Long.MIN_VALUE : Math.max((long) value, 0);
            }
            case FLOAT, COMPLEX -> format.encode(value);
        };
    }

    /** A double that rounds to this type's format as the exact integer would. */
    public double standIn(long integer, boolean unsigned) {
        boolean negative = !unsigned && integer < 0;
        long magnitude = negative ? -integer : integer;
        // Excess bits fold into a sticky last bit, so that only one rounding counts.
        int precision = format == FloatFormat.FLOAT64 ? 63 : 53;
        int excess = Math.max(Long.SIZE - Long.numberOfLeadingZeros(magnitude) - precision, 0);
        long sticky = (magnitude & ((1L << excess) - 1)) == 0 ? 0 : 1;
        double value = (double) ((magnitude >>> excess) | sticky) * (1 << excess);
        return negative ? -value : value;
    }

    /** Compares the names, which are unique. Linking a record's generated {@code equals} would slow the first op. */
    @Override
    public boolean equals(Object other) {
        return other instanceof ElementType type && name.equals(type.name);
    }

    @Override
    public int hashCode() {
        return name.hashCode();
    }

    @Override
    public String toString() {
        return name;
    }

    /** The value of each code of a real type of 8 bits or fewer. */
    public float[] floatValues() {
        float[] values = new float[1 << bits];
        for (int code = 0; code < values.length; code++) {
            values[code] = format == null ? (float) integer(code) : (float) format.decode(code);
        }
        return values;
    }
}
