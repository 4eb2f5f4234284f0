package dev.tilework.internal.op;

import dev.tilework.internal.move.Move;
import dev.tilework.internal.move.MoveBuilder;
import dev.tilework.internal.move.RunArguments;
import dev.tilework.internal.move.View;

/** An op that folds to a move, and so can be fused with others in a graph. */
public interface Transform extends Operation {
    /** Adds the op's regions, for operands that lie as the builder's do. */
    void fold(MoveBuilder move);

    @Override
    default Move work(View[] operands, int[] phases, RunArguments arguments) {
        MoveBuilder move = new MoveBuilder(name(), operands, arguments);
        fold(move);
        return move.build(phases);
    }
}
