package dev.tilework.internal.move;

import dev.tilework.internal.layout.Layout;
import dev.tilework.internal.number.Fill;
import java.util.Objects;
import java.util.Optional;
import java.util.function.UnaryOperator;

/**
 * What a view's elements read besides the view's own layout: an index each, or a bit that says whether they are there. The layouts are
 * sliced and permuted with the view's own.
 *
 * @param lookup null if there are no indices
 * @param indices where each element's index lies in the tensor of indices; null if {@code lookup} is
 * @param gaps null if every element is there
 * @param positions each element's bit in a bitmap or, for {@link Lookup.Spans}, its position in the padded item; null if
 *     {@code gaps} is
 */
public record Indexing(Lookup lookup, Layout indices, Gaps gaps, Layout positions) {
    /** A missing element reads as {@code fill}. The fill skips the view's first {@code afterSteps} steps, and goes through the rest. */
    public record Gaps(int afterSteps, Fill fill) {}

    /** Gaps come from a bitmap, except in a padded batch, where the offsets give them. */
    static boolean hasBitmap(Lookup lookup, boolean hasGaps) {
        return hasGaps && !(lookup instanceof Lookup.Spans);
    }

    /** How many operands this adds: one for any indices, and one for any bitmap. */
    int operands() {
        return (lookup == null ? 0 : 1) + (hasBitmap(lookup, gaps != null) ? 1 : 0);
    }

    Indexing arranged(UnaryOperator<Layout> change) {
        return new Indexing(
                lookup,
                lookup == null ? null : change.apply(indices),
                gaps,
                gaps == null ? null : change.apply(positions));
    }

    Optional<Indexing> reshaped(long[] shape) {
        boolean fits = (lookup == null || indices.reshape(shape).isPresent())
                && (gaps == null || positions.reshape(shape).isPresent());
        return fits ? Optional.of(arranged(layout -> layout.reshape(shape).orElseThrow())) : Optional.empty();
    }

    /** Ignores the gaps' fill value, which each run supplies, so that views with different fills share a plan. */
    @Override
    public boolean equals(Object other) {
        return other instanceof Indexing indexing
                && Objects.equals(lookup, indexing.lookup)
                && (lookup == null || indices.liesLike(indexing.indices))
                && (gaps == null
                        ? indexing.gaps == null
                        : indexing.gaps != null
                                && gaps.afterSteps == indexing.gaps.afterSteps
                                && positions.liesLike(indexing.positions));
    }

    @Override
    public int hashCode() {
        return Long.hashCode(31 * (lookup == null ? 0 : indices.offset()) + (gaps == null ? 0 : positions.offset()));
    }
}
