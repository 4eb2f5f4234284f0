package dev.tilework.internal.op;

import dev.tilework.internal.layout.Spec;
import dev.tilework.internal.move.Step;
import dev.tilework.internal.number.ElementType;
import java.util.List;

/** Checks the arguments of each conversion, and gives its steps. */
public final class Conversions {
    private Conversions() {}

    /** A cast to the same type has no step, so it keeps every bit. */
    public static List<Step> cast(String op, Spec input, ElementType to) {
        input.requirePlain(op);
        if (input.type().equals(to)) {
            return List.of();
        }
        if (input.type().kind() == ElementType.Kind.COMPLEX || to.kind() == ElementType.Kind.COMPLEX) {
            throw new IllegalArgumentException(
                    op + ": " + input.type() + " to " + to + " is not supported; complex types are only copied");
        }
        return List.of(new Step.Cast(input.type(), to));
    }

    static Step ndtri(Spec input) {
        input.requirePlain("ndtri");
        if (input.type().kind() != ElementType.Kind.FLOAT || input.type().bits() < 16) {
            throw new IllegalArgumentException(
                    "ndtri: dtype " + input.type() + " is not supported; use float16, bfloat16, float32 or float64");
        }
        return new Step.Ndtri(input.type());
    }
}
