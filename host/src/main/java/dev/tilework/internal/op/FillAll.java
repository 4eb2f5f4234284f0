package dev.tilework.internal.op;

import dev.tilework.internal.layout.Spec;
import dev.tilework.internal.move.MoveBuilder;
import dev.tilework.internal.number.Fill;
import java.util.List;

/** Writes one value to every element; it has no input. */
public record FillAll(Spec spec, Fill fill) implements Transform {
    @Override
    public String name() {
        return "full";
    }

    @Override
    public List<Spec> results() {
        return List.of(spec);
    }

    @Override
    public Record key() {
        return NoKey.INSTANCE;
    }

    @Override
    public Fill[] fills() {
        return new Fill[] {fill};
    }

    @Override
    public void fold(MoveBuilder move) {
        move.fill(move.own(0, fill, 0), 0)
                .across(move.layout(0).shape(), move.layout(0).strides())
                .add();
    }
}
