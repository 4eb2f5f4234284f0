package dev.tilework.internal.op;

import dev.tilework.internal.layout.Arguments;
import dev.tilework.internal.layout.Shapes;
import dev.tilework.internal.layout.Spec;
import dev.tilework.internal.move.Step;
import dev.tilework.internal.number.Constant;
import dev.tilework.internal.number.ElementType;
import dev.tilework.internal.number.Fill;
import dev.tilework.internal.number.Scaling;
import java.util.List;

/** Checks the arguments of each conversion, and gives its steps. */
public final class Conversions {
    /** With three constants for each entry, this many still fit in one array on either device. */
    private static final int MAX_ENTRIES = 1 << 27;

    private Conversions() {}

    /** A cast to the same type has no step, so it keeps every bit. */
    public static List<Step> cast(String op, Spec input, ElementType to) {
        input.requirePlain(op);
        if (input.type().equals(to)) {
            return List.of();
        }
        if (input.type().kind() == ElementType.NumberKind.COMPLEX || to.kind() == ElementType.NumberKind.COMPLEX) {
            throw new IllegalArgumentException(
                    op + ": " + input.type() + " to " + to + " is not supported; complex types are only copied");
        }
        return List.of(new Step.Cast(input.type(), to));
    }

    public static Step ndtri(Spec input) {
        input.requirePlain("ndtri");
        if (input.type().kind() != ElementType.NumberKind.FLOAT || input.type().bits() < 16) {
            throw new IllegalArgumentException(
                    "ndtri: dtype " + input.type() + " is not supported; use float16, bfloat16, float32 or float64");
        }
        return new Step.Ndtri(input.type());
    }

    /** An integer is never NaN, so it has no step. */
    public static List<Step> nanAs(Spec input, double value) {
        ElementType type = numberType("nanAs", input);
        if (type.format() == null) {
            return List.of();
        }
        Fill code = new Constant(Constant.Form.REAL, 0, value, 0).fill("nanAs", type);
        double held = type.format().decode(code.low() & type.mask());
        return List.of(new Step.Clamp(type, Double.NEGATIVE_INFINITY, Double.POSITIVE_INFINITY, held));
    }

    public static List<Step> clamped(Spec input, double min, double max) {
        ElementType type = numberType("clamped", input);
        if (!(min <= max)) {
            throw new IllegalArgumentException("clamped: min is " + min + " and max " + max
                    + "; neither may be NaN, and min must not be above max");
        }
        if (type.format() != null) {
            return List.of(new Step.Clamp(type, min, max, Double.NaN));
        }
        double least = Math.ceil(min);
        double greatest = Math.floor(max);
        boolean signed = type.kind() == ElementType.NumberKind.SIGNED;
        double limit = Math.scalb(1.0, signed ? type.bits() - 1 : type.bits());
        if (least > greatest || least >= limit || greatest < (signed ? -limit : 0)) {
            throw new IllegalArgumentException("clamped: no " + type + " lies between " + min + " and " + max);
        }
        return List.of(new Step.Clamp(type, least, greatest, 0));
    }

    /** An integer is whole already, so it has no step. */
    public static List<Step> rounded(Spec input) {
        ElementType type = numberType("rounded", input);
        return type.format() == null ? List.of() : List.of(new Step.Round(type));
    }

    private static ElementType numberType(String op, Spec input) {
        input.requirePlain(op);
        if (input.type().kind() == ElementType.NumberKind.BOOL
                || input.type().kind() == ElementType.NumberKind.COMPLEX) {
            throw new IllegalArgumentException(
                    op + ": dtype " + input.type() + " is not supported; use a float or an integer");
        }
        return input.type();
    }

    public static Step.Scale scaled(String op, Spec input, double scale, double shift) {
        return new Step.Scale(floatType(op, input), new Scaling(0, scale, shift));
    }

    public static Step.Scale scaled(Spec input, int axis, double[] scale, double[] shift) {
        double[] constants = entries("scaled", input, axis, "scale", scale, "shift", shift);
        for (int i = 0; i < scale.length; i++) {
            constants[3 * i + 1] = scale[i];
            constants[3 * i + 2] = shift[i];
        }
        return new Step.Scale(input.type(), new Scaling(constants));
    }

    public static Step.Scale normalized(Spec input, int axis, double[] mean, double[] std) {
        double[] constants = entries("normalized", input, axis, "mean", mean, "std", std);
        for (int i = 0; i < mean.length; i++) {
            if (!isFinite(input, mean[i])) {
                throw new IllegalArgumentException("normalized: mean[" + i + "] is " + mean[i]
                        + ", which is not finite in " + workingType(input) + "; check how it was computed");
            }
            if (!isFinite(input, std[i]) || !isFinite(input, 1 / std[i])) {
                throw new IllegalArgumentException(
                        "normalized: std[" + i + "] is " + std[i] + ", but it and its reciprocal must be finite in "
                                + workingType(input) + "; for a constant column use a std of 1");
            }
            constants[3 * i] = mean[i];
            constants[3 * i + 1] = 1 / std[i];
            constants[3 * i + 2] = -0.0;
        }
        return new Step.Scale(input.type(), new Scaling(constants));
    }

    /** Whether a constant is finite in the type that scales this input. */
    static boolean isFinite(Spec input, double constant) {
        return Double.isFinite(input.type().bits() == Double.SIZE ? constant : (float) constant);
    }

    static String workingType(Spec input) {
        return input.type().bits() == Double.SIZE ? "float64" : "float32";
    }

    /** Checks that both arrays have a value for each index of the axis, and returns a zeroed array with three constants for each. */
    private static double[] entries(
            String op, Spec input, int axis, String firstName, double[] first, String secondName, double[] second) {
        floatType(op, input);
        long length = input.shape()[Shapes.axis(op, axis, input.rank(), input.shape())];
        length = length == Shapes.OPEN ? Arguments.given(op, firstName, first).length : length;
        if (Arguments.given(op, firstName, first).length != length
                || Arguments.given(op, secondName, second).length != length) {
            throw new IllegalArgumentException(op + ": " + firstName + " has " + first.length + " entries and "
                    + secondName + " " + second.length + ", but axis " + axis + " of shape "
                    + Shapes.text(input.shape()) + " needs " + length + " in each");
        }
        if (length > MAX_ENTRIES) {
            throw new IllegalArgumentException(op + ": " + length + " entries are over the limit of 2^27");
        }
        return new double[3 * (int) Math.max(length, 1)];
    }

    private static ElementType floatType(String op, Spec input) {
        input.requirePlain(op);
        if (input.type().kind() != ElementType.NumberKind.FLOAT) {
            throw new IllegalArgumentException(
                    op + ": dtype " + input.type() + " is not a float; convert first, as with as(DType.FLOAT32)");
        }
        return input.type();
    }
}
