package dev.tilework.internal.number;

import java.math.BigDecimal;
import java.math.BigInteger;

/** A number as the caller gave it, so that no integer passes through a double. */
public record Constant(Form form, long integer, double real, double imaginary) {
    public enum Form {
        SIGNED,
        UNSIGNED,
        REAL,
        COMPLEX
    }

    public static final Constant ONE = new Constant(Form.SIGNED, 1, 0, 0);

    /** The value as elements of the type, or an error in the name of {@code op} if the type cannot hold it. */
    public Fill fill(String op, ElementType type) {
        if (type.kind() == ElementType.NumberKind.BOOL) {
            return Fill.repeating(integer != 0 || real != 0 || imaginary != 0 ? 1 : 0, 8);
        }
        if (imaginary != 0 && type.kind() != ElementType.NumberKind.COMPLEX) {
            throw refusal(op, type, "it has an imaginary part");
        }
        // E8M0 has no zero. Its least value is what a pad with no value writes.
        if (type.format() == FloatFormat.E8M0 && integer == 0 && real == 0) {
            return Fill.ZERO;
        }
        if (type.format() == null) {
            return Fill.repeating(integerCode(op, type), type.bits());
        }
        long code = floatCode(op, type, isInteger() ? type.standIn(integer, form == Form.UNSIGNED) : real);
        if (type.kind() == ElementType.NumberKind.FLOAT) {
            return Fill.repeating(code, type.bits());
        }
        long second = floatCode(op, type, imaginary);
        return type.bits() == 128
                ? new Fill(code, second)
                : Fill.repeating(code | (second << (type.bits() / 2)), type.bits());
    }

    private boolean isInteger() {
        return form == Form.SIGNED || form == Form.UNSIGNED;
    }

    private long integerCode(String op, ElementType type) {
        // This runs at every call, and most pad values are far inside the range.
        if (isInteger() && integer >= 0 && integer >> (type.bits() - 1) == 0) {
            return integer;
        }
        if (!isInteger() && (!Double.isFinite(real) || real != Math.rint(real))) {
            throw refusal(op, type, "it is not an integer");
        }
        BigInteger value = isInteger() ? new BigInteger(toString()) : new BigDecimal(real).toBigInteger();
        boolean signed = type.kind() == ElementType.NumberKind.SIGNED;
        BigInteger limit = BigInteger.ONE.shiftLeft(signed ? type.bits() - 1 : type.bits());
        BigInteger least = signed ? limit.negate() : BigInteger.ZERO;
        if (value.compareTo(least) < 0 || value.compareTo(limit) >= 0) {
            throw refusal(op, type, "the range is " + least + " to " + limit.subtract(BigInteger.ONE));
        }
        return value.longValue() & type.mask();
    }

    private long floatCode(String op, ElementType type, double value) {
        FloatFormat format = type.format();
        if (format.holds(value)) {
            return format.encode(value);
        }
        if (!Double.isFinite(value)) {
            throw refusal(op, type, "the type has no " + (Double.isNaN(value) ? "NaN" : "infinity"));
        }
        double largest = format.decode(format.maxCode());
        double least = format == FloatFormat.E8M0 ? format.decode(0) : -largest;
        throw refusal(op, type, "the finite range is " + least + " to " + largest);
    }

    private IllegalArgumentException refusal(String op, ElementType type, String why) {
        return new IllegalArgumentException(op + ": " + type + " cannot hold the value " + this + "; " + why);
    }

    @Override
    public String toString() {
        return switch (form) {
            case SIGNED -> Long.toString(integer);
            case UNSIGNED -> Long.toUnsignedString(integer);
            case REAL -> Double.toString(real);
            case COMPLEX -> real + (Math.copySign(1, imaginary) < 0 ? "-" : "+") + Math.abs(imaginary) + "j";
        };
    }
}
