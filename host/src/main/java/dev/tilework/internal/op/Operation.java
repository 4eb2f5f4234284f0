package dev.tilework.internal.op;

import dev.tilework.internal.layout.Spec;
import dev.tilework.internal.move.RunArguments;
import dev.tilework.internal.move.Step;
import dev.tilework.internal.move.View;
import dev.tilework.internal.move.Work;
import dev.tilework.internal.number.Fill;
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
    Work work(View[] operands, int[] phases, RunArguments arguments);

    /** The fill values that the caller gave. They are a run's arguments, so the key has only their count. */
    default Fill[] fills() {
        return RunArguments.NO_FILLS;
    }

    /** The steps that the op adds to its inputs'. Their constants are a run's arguments too. */
    default List<Step> steps() {
        return List.of();
    }

    /** True if the output may be the same memory as the input. */
    default boolean worksInPlace() {
        return false;
    }
}
