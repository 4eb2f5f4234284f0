package dev.tilework.internal.op;

import dev.tilework.internal.layout.Spec;
import dev.tilework.internal.move.View;
import dev.tilework.internal.move.Work;
import java.util.List;

/** An op whose arguments have passed their checks. */
public interface Operation {
    String name();

    List<Spec> results();

    /**
     * All that decides the work, apart from the name and the operands' views. Plans are cached by it. It is null for work that is
     * new at every call. A key spells out {@code equals}, because linking the generated one would slow a first op.
     */
    Record key();

    /** The phases are the address of each operand's first element, modulo 16. */
    Work work(View[] operands, int[] phases);

    /** Whether the result may be the very memory of the input. */
    default boolean worksInPlace() {
        return false;
    }
}
