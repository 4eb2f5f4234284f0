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

    private record Key(Fill fill) {
        @Override
        public boolean equals(Object other) {
            return other instanceof Key key && fill.sameAs(key.fill);
        }

        @Override
        public int hashCode() {
            return Long.hashCode(fill.low());
        }
    }

    @Override
    public Record key() {
        return new Key(fill);
    }

    @Override
    public void fold(MoveBuilder move) {
        move.fill(fill, 0)
                .across(move.layout(0).shape(), move.layout(0).strides())
                .add();
    }
}
