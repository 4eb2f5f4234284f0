package dev.tilework.cli;

import dev.tilework.DType;
import dev.tilework.Scalar;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.util.Locale;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Reads a pad value. An integer stays exact, however it is written. */
final class Scalars {
    private static final String REAL = "(?:(?:\\d+\\.?\\d*|\\.\\d+)(?:e[+-]?\\d{1,4})?|inf|infinity|nan)";
    private static final Pattern COMPLEX =
            Pattern.compile("\\(?(?:([+-]?" + REAL + ")(?=[+-]))?([+-]?" + REAL + ")j\\)?");

    private Scalars() {}

    static Scalar parse(String argument, DType dtype) {
        String text = argument.strip().toLowerCase(Locale.ROOT);
        if (text.equals("true") || text.equals("false")) {
            return Scalar.of(text.equals("true") ? 1 : 0);
        }
        Matcher complex = COMPLEX.matcher(text);
        if (complex.matches()) {
            return Scalar.ofComplex(complex.group(1) == null ? 0 : real(complex.group(1)), real(complex.group(2)));
        }
        if (!text.matches("[+-]?" + REAL)) {
            throw new IllegalArgumentException(
                    "--value is '" + argument + "'; write a number such as 7, -0.5, 1e3, inf, nan, true or 1+2j");
        }
        double real = real(text);
        if (Double.isFinite(real)) {
            BigDecimal exact = new BigDecimal(text);
            boolean whole = exact.stripTrailingZeros().scale() <= 0;
            BigInteger integer = exact.toBigInteger();
            if (whole && real != 0 && integer.bitLength() < 64 + Math.max(integer.signum(), 0)) {
                return integer.signum() < 0 ? Scalar.of(integer.longValue()) : Scalar.ofUnsigned(integer.longValue());
            }
            // Rounding to a double could make an integer of it, or bring it into range.
            if (exact.signum() != 0 && dtype.name().contains("INT")) {
                throw new IllegalArgumentException("pad: " + dtype + " cannot hold the value " + text
                        + (whole ? "; it is out of range" : "; it is not an integer"));
            }
        }
        return Scalar.of(real);
    }

    private static double real(String text) {
        double value =
                Double.parseDouble(text.replaceFirst("inf(inity)?", "Infinity").replace("nan", "NaN"));
        if (Double.isInfinite(value) && !text.contains("inf")) {
            throw new IllegalArgumentException("--value " + text + " overflows every type");
        }
        return value;
    }
}
