package dev.tilework.internal.op;

import dev.tilework.internal.layout.Layout;
import dev.tilework.internal.layout.Spec;
import dev.tilework.internal.move.MoveBuilder;
import java.util.List;

/** Copies each input to the result of the same number, all in one pass. */
public record CopyEach(String name, List<Spec> results) implements Transform {
    @Override
    public Record key() {
        return NoKey.INSTANCE;
    }

    @Override
    public void fold(MoveBuilder move) {
        for (int i = 0; i < results.size(); i++) {
            Layout target = move.layout(results.size() + i);
            move.copy(i, results.size() + i)
                    .across(target.shape(), target.strides())
                    .add();
        }
    }
}
