package dev.tilework.internal.op;

import dev.tilework.internal.layout.Layout;
import dev.tilework.internal.layout.Shapes;
import dev.tilework.internal.layout.Spec;
import dev.tilework.internal.move.MoveBuilder;
import java.util.List;

/** Flatten and reshape as copies. Only a flatten may have a strided output: splitting a matrix's two dims is always a view. */
public record Reshape(String name, Spec input, Spec result) implements Transform {
    public static Reshape flatten(Spec input, int axis) {
        return checked("flatten", input, Shapes.flattened(input.shape(), axis));
    }

    public static Reshape to(Spec input, long[] shape) {
        return checked("reshape", input, Shapes.reshaped(input.shape(), shape));
    }

    private static Reshape checked(String name, Spec input, long[] shape) {
        input.requirePlain(name);
        return new Reshape(name, input, input.withShape(shape));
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
