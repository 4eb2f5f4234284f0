package dev.tilework;

import dev.tilework.internal.layout.Arguments;

/**
 * A padded batch. Closing it closes both tensors.
 *
 * @param values the items, stacked on a new first axis
 * @param mask of shape [items, length]: 1 where an item has data and 0 where it was padded
 */
public record Batch(Tensor values, Tensor mask) implements AutoCloseable {
    /** Pairs two tensors, for example to be filled by {@link Ops#collate}. */
    public Batch {
        Arguments.given("Batch", "values", values);
        Arguments.given("Batch", "mask", mask);
    }

    @Override
    public void close() {
        values.close();
        mask.close();
    }
}
