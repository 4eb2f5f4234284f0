package dev.tilework.internal.op;

import dev.tilework.internal.layout.Layout;
import dev.tilework.internal.layout.Shapes;
import dev.tilework.internal.layout.Spec;
import dev.tilework.internal.move.MoveBuilder;
import java.util.List;

/** Flatten as a copy, for an output that the caller gives. */
public record Flatten(Spec input, Spec result) implements Operation {
    public Flatten(Spec input, int axis) {
        this(input, input.withShape(Shapes.flattened(input.shape(), axis)));
        input.requirePlain("flatten");
    }

    @Override
    public String name() {
        return "flatten";
    }

    @Override
    public List<Spec> results() {
        return List.of(result);
    }

    /** Splitting a matrix's two dims back into the input's is always a view. */
    @Override
    public long[] parameters() {
        return new long[0];
    }

    @Override
    public void fold(MoveBuilder move) {
        Layout unflattened = move.layout(1).reshape(input.shape()).orElseThrow();
        move.copy(0, 1).across(input.shape(), unflattened.strides()).add();
    }
}
