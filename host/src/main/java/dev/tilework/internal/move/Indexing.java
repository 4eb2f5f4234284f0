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
 * @param lookup null if there are no indices, as is {@code indices}, which gives each element's index in their memory
 * @param gaps null if every element is there, as is {@code positions}. That gives each element's bit in a bitmap or, for {@link
 *     Lookup.Spans}, its position in the padded item
 */
public record Indexing(Lookup lookup, Layout indices, Gaps gaps, Layout positions) {
    /** An element that is not there reads as a constant, which replaces it after so many of the view's steps. */
    public record Gaps(int afterSteps, Fill fill) {}

    public boolean hasBitmap() {
        return gaps != null && !(lookup instanceof Lookup.Spans);
    }

    /** The indices and the bitmap, where there are any. */
    int operands() {
        return (lookup == null ? 0 : 1) + (hasBitmap() ? 1 : 0);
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

    /** The gaps' constant is a run's argument, so it does not count. */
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
