package dev.tilework.internal.op;

import dev.tilework.internal.layout.Spec;
import dev.tilework.internal.move.Move;
import dev.tilework.internal.move.MoveBuilder;
import dev.tilework.internal.move.View;
import java.util.List;

/** An op whose arguments have passed their checks, as a graph holds it. */
public interface Transform {
    String name();

    List<Spec> results();

    /** Adds the op's regions, for operands that lie as the builder's do. */
    void fold(MoveBuilder move);

    /** The phases are the address of each operand's first element, modulo 16. */
    default Move fold(View[] operands, int[] phases) {
        MoveBuilder move = new MoveBuilder(name(), operands);
        fold(move);
        return move.build(phases);
    }
}
