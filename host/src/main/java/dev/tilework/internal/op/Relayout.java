package dev.tilework.internal.op;

import dev.tilework.internal.layout.Spec;
import dev.tilework.internal.move.MoveBuilder;
import java.util.ArrayList;
import java.util.List;

/** Converts between the plain layout and FRACTAL_NZ, or between two block widths: a strided copy and a pad. */
public record Relayout(Spec input, Spec result) implements Transform {
    public Relayout(Spec input, int c0) {
        this(input, Spec.ofResult("toLayout", input.type(), input.shape(), c0));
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
    public Record key() {
        return NoKey.INSTANCE;
    }

    @Override
    public void fold(MoveBuilder move) {
        List<Blocked> from = Blocked.sourceAxes(move.operand(0));
        List<Blocked> to = Blocked.axes(move.operand(1));
        List<List<Span>> spans = new ArrayList<>();
        for (int i = 0; i < input.rank(); i++) {
            spans.add(from.get(i).spansInto(to.get(i), 0, input.shape()[i]));
        }
        Span.addRegions(move, spans, 0, 1);
        if (result.c0() != 0) {
            Blocked.addPadding(move, 1);
        }
    }
}
