package dev.tilework.internal.op;

import dev.tilework.internal.layout.Layout;
import dev.tilework.internal.plan.Problem;
import java.util.List;

/** An op whose arguments have passed their checks. Eager calls and graphs share these. */
public interface Operation {
    String name();

    List<Spec> results();

    /**
     * Folds the op for operands that lie as given: the inputs, then the results.
     *
     * @param phases the address of each operand's first element, modulo 16
     */
    Problem fold(Layout[] operands, int[] phases);

    /** Whether the result may be the very memory of the input. */
    default boolean worksInPlace() {
        return false;
    }
}
