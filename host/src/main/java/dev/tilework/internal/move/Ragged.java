package dev.tilework.internal.move;

import dev.tilework.internal.number.ElementType;
import dev.tilework.internal.number.Fill;
import java.util.List;

/**
 * Java arrays as the rows of a padded batch with a mask. The lengths differ at every call, so a cached plan would not be
 * used again. This is cheaper to make than a {@link Move}.
 *
 * @param rows all {@code int[]}, or all {@code long[]}
 * @param starts where each row's data begins, or null if all begin at 0
 * @param steps the cast from {@code rowType}, which may be empty
 * @param present the mask's value where there is data
 */
public record Ragged(
        Object[] rows,
        int[] starts,
        int[] lengths,
        Fit fit,
        ElementType rowType,
        List<Step> steps,
        Fill fill,
        ElementType maskType,
        Fill present)
        implements Work {
    public ElementType valueType() {
        return steps.isEmpty() ? rowType : steps.getLast().to();
    }
}
