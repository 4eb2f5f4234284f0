package dev.tilework.internal.op;

import dev.tilework.internal.move.Move;
import dev.tilework.internal.move.MoveBuilder;
import dev.tilework.internal.move.RunArguments;
import dev.tilework.internal.move.View;

/** An op whose work is a move, so that a graph can fuse it with others. */
public interface Transform extends Operation {
    /** Adds the op's regions, using the builder's operand layouts. */
    void fold(MoveBuilder move);

    @Override
    default Move work(View[] operands, int[] phases, RunArguments arguments) {
        MoveBuilder move = new MoveBuilder(name(), operands, arguments);
        fold(move);
        return move.build(phases);
    }
}
