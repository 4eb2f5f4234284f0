package dev.tilework.internal.op;

import dev.tilework.internal.layout.Layout;
import dev.tilework.internal.layout.Shapes;
import dev.tilework.internal.layout.Spec;
import dev.tilework.internal.move.MoveBuilder;
import java.util.List;

/** Flatten as a copy. Its output may be strided, since splitting a matrix's two dims is always a view. */
public record Flatten(Spec input, Spec result) implements Transform {
    public static Flatten at(Spec input, int axis) {
        long[] shape = Shapes.flattened(input.shape(), axis);
        input.requirePlain("flatten");
        return new Flatten(input, input.withShape(shape));
    }

    @Override
    public String name() {
        return "flatten";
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
        Layout unflattened = move.layout(1).reshape(input.shape()).orElseThrow();
        move.copy(0, 1).across(input.shape(), unflattened.strides()).add();
    }
}
