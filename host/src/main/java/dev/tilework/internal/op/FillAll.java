package dev.tilework.internal.op;

import dev.tilework.internal.layout.Spec;
import dev.tilework.internal.move.MoveBuilder;
import dev.tilework.internal.number.Fill;
import java.util.List;

/** Writes one value to every element; it has no input. */
public record FillAll(Spec spec, Fill fill) implements Operation {
    @Override
    public String name() {
        return "full";
    }

    @Override
    public List<Spec> results() {
        return List.of(spec);
    }

    @Override
    public long[] parameters() {
        return new long[] {fill.low(), fill.high()};
    }

    @Override
    public void fold(MoveBuilder move) {
        move.fill(fill, 0)
                .across(move.layout(0).shape(), move.layout(0).strides())
                .add();
    }
}
