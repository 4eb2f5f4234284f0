package dev.tilework.internal.op;

import dev.tilework.internal.layout.Layout;
import dev.tilework.internal.layout.Spec;
import dev.tilework.internal.move.MoveBuilder;
import java.util.List;
import java.util.function.UnaryOperator;

/**
 * A graph's slice, flip or permute. The input must be dense, which makes the view's strides those of the copy.
 *
 * @param view where the result's elements lie in a dense input
 */
public record Rearrange(String name, Layout view, Spec result) implements Transform {
    public static Rearrange of(String name, Spec input, UnaryOperator<Layout> change) {
        input.requirePlain(name);
        Layout view = change.apply(input.denseLayout());

        return new Rearrange(name, view, input.withShape(view.shape()));
    }

    @Override
    public List<Spec> results() {
        return List.of(result);
    }

    /** Only graphs run this, and they keep their own plans. */
    @Override
    public Record key() {
        return null;
    }

    @Override
    public void fold(MoveBuilder move) {
        move.copy(0, 1).through(view, move.layout(1).strides()).add();
    }
}
