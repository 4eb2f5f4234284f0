package dev.tilework;

import dev.tilework.internal.number.Constant;

/**
 * A value to pad or fill with. An integer type takes it exactly or refuses it. A float type rounds it to nearest, and
 * refuses a finite value that overflows. Bool takes nonzero as true.
 */
public final class Scalar {
    final Constant constant;

    private Scalar(Constant.Form form, long integer, double real, double imaginary) {
        constant = new Constant(form, integer, real, imaginary);
    }

    /** An integer, which never passes through a double. */
    public static Scalar of(long value) {
        return new Scalar(Constant.Form.SIGNED, value, 0, 0);
    }

    /** A real number, an infinity or NaN. */
    public static Scalar of(double value) {
        return new Scalar(Constant.Form.REAL, 0, value, 0);
    }

    /** An integer up to 2^64 - 1, given by its bits. */
    public static Scalar ofUnsigned(long bits) {
        return new Scalar(bits < 0 ? Constant.Form.UNSIGNED : Constant.Form.SIGNED, bits, 0, 0);
    }

    /** A complex number. */
    public static Scalar ofComplex(double real, double imaginary) {
        return new Scalar(Constant.Form.COMPLEX, 0, real, imaginary);
    }

    @Override
    public boolean equals(Object other) {
        return other instanceof Scalar scalar && constant.equals(scalar.constant);
    }

    @Override
    public int hashCode() {
        return constant.hashCode();
    }

    @Override
    public String toString() {
        return constant.toString();
    }
}
