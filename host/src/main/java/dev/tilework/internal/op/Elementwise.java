package dev.tilework.internal.op;

import dev.tilework.internal.layout.Layout;
import dev.tilework.internal.layout.Shapes;
import dev.tilework.internal.number.ElementType;
import dev.tilework.internal.plan.Box;
import dev.tilework.internal.plan.BoxBuilder;
import dev.tilework.internal.plan.CopyProblem;
import dev.tilework.internal.plan.MapProblem;
import dev.tilework.internal.plan.Problem;
import java.util.ArrayList;
import java.util.List;

/** Ndtri and cast. */
public record Elementwise(MapProblem.Kind kind, Spec input, Spec result) implements Operation {
    public static Elementwise ndtri(Spec input) {
        input.requirePlain("ndtri");
        if (input.type().kind() != ElementType.Kind.FLOAT || input.type().bits() < 16) {
            throw new IllegalArgumentException(
                    "ndtri: dtype " + input.type() + " is not supported; use float16, bfloat16, float32 or float64");
        }
        return new Elementwise(MapProblem.Kind.NDTRI, input, input);
    }

    /** A cast to the same type is a copy, which keeps every bit. */
    public static Operation cast(Spec input, ElementType to) {
        input.requirePlain("cast");
        if (input.type().equals(to)) {
            return new Copy("cast", input);
        }
        if (input.type().kind() == ElementType.Kind.COMPLEX || to.kind() == ElementType.Kind.COMPLEX) {
            throw new IllegalArgumentException(
                    "cast: " + input.type() + " to " + to + " is not supported; complex types are only copied");
        }
        return new Elementwise(MapProblem.Kind.CAST, input, Spec.checked("cast", to, input.shape(), 0));
    }

    @Override
    public String name() {
        return kind == MapProblem.Kind.NDTRI ? "ndtri" : "cast";
    }

    @Override
    public List<Spec> results() {
        return List.of(result);
    }

    @Override
    public boolean worksInPlace() {
        return kind == MapProblem.Kind.NDTRI;
    }

    @Override
    public Problem fold(Layout[] operands, int[] phases) {
        List<Box> boxes = new ArrayList<>(1);
        BoxBuilder.copying(0, 1)
                .dims(input.shape(), operands[0].strides(), operands[1].strides())
                .addTo(boxes, name(), 8);
        if (boxes.isEmpty()) {
            return new CopyProblem(boxes, 1, phases);
        }
        Shapes.bytes(
                name(),
                boxes.getFirst().run() & 1,
                Math.min(input.type().bits(), result.type().bits()));
        return new MapProblem(kind, input.type(), result.type(), boxes.getFirst(), phases);
    }
}
