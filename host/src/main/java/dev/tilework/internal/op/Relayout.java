package dev.tilework.internal.op;

import dev.tilework.internal.layout.Layout;
import dev.tilework.internal.plan.Box;
import dev.tilework.internal.plan.CopyProblem;
import dev.tilework.internal.plan.Problem;
import java.util.ArrayList;
import java.util.List;

/** Converts between the plain layout and FRACTAL_NZ, or between two block widths: a strided copy and a pad. */
public record Relayout(Spec input, Spec result) implements Operation {
    public Relayout(Spec input, int c0) {
        this(input, Spec.checked("toLayout", input.type(), input.shape(), c0));
    }

    @Override
    public String name() {
        return "toLayout";
    }

    @Override
    public List<Spec> results() {
        return List.of(result);
    }

    @Override
    public Problem fold(Layout[] operands, int[] phases) {
        List<Blocked> from = Blocked.axes(input, operands[0]);
        List<Blocked> to = Blocked.axes(result, operands[1]);
        List<List<Span>> spans = new ArrayList<>();
        for (int i = 0; i < input.rank(); i++) {
            spans.add(from.get(i).spansInto(to.get(i), 0, input.shape()[i]));
        }
        List<Box> boxes = new ArrayList<>();
        Span.addBoxes(boxes, name(), spans, 0, 1, input.type().bits());
        if (result.c0() != 0) {
            Blocked.addPadding(boxes, name(), result, operands[1], 1);
        }
        return new CopyProblem(boxes, input.type().wholeBytes(), phases);
    }
}
