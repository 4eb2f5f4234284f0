package dev.tilework.internal.op;

import dev.tilework.internal.layout.Spec;
import dev.tilework.internal.move.Move;
import dev.tilework.internal.move.MoveBuilder;
import dev.tilework.internal.move.View;
import java.util.List;

/** An op whose arguments have passed their checks. Eager calls and graphs share these. */
public interface Operation {
    String name();

    List<Spec> results();

    /** Every argument that decides the regions, apart from the name and the operands' views. Plans are cached by these. */
    long[] parameters();

    /** Adds the op's regions, for operands that lie as the builder's do. */
    void fold(MoveBuilder move);

    /** The phases are the address of each operand's first element, modulo 16. */
    default Move fold(View[] operands, int[] phases) {
        MoveBuilder move = new MoveBuilder(name(), operands);
        fold(move);
        return move.build(phases);
    }

    /** Whether the result may be the very memory of the input. */
    default boolean worksInPlace() {
        return false;
    }
}
