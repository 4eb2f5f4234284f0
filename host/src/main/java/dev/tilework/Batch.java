package dev.tilework;

import dev.tilework.internal.layout.Arguments;
import dev.tilework.internal.layout.Shapes;
import dev.tilework.internal.layout.Spec;
import dev.tilework.internal.move.View;
import dev.tilework.internal.op.Reduction;
import java.util.ArrayList;
import java.util.List;

/**
 * A padded batch. Closing it closes both tensors.
 *
 * @param values the items, stacked on a new first axis
 * @param mask of shape [items, length] or, with {@link Collation#toShape}, of the values' shape: 1 where an item has data and 0 where it was padded
 */
public record Batch(Tensor values, Tensor mask) implements AutoCloseable {
    /** Pairs two tensors, for example to be filled by {@link Ops#collate}. */
    public Batch {
        Arguments.given("Batch", "values", values);
        Arguments.given("Batch", "mask", mask);
    }

    /** How many positions of each item hold data. This and {@link #unpad} read the mask, so on a GPU they wait for it. */
    public long[] lengths() {
        boolean[] present = present("lengths");
        int width = (int) mask.shape()[1];
        long[] lengths = new long[(int) mask.shape()[0]];
        for (int i = 0; i < present.length; i++) {
            lengths[i / width] += present[i] ? 1 : 0;
        }
        return lengths;
    }

    /** A new int64 tensor, on the mask's device and of its shape, that numbers each item's data from 0. Padding gets 0. A GPU does it with no wait. */
    public Tensor positionIds() {
        return Reducing.run(Reduction.positionIds(mask.handle.spec()), mask, null, null);
    }

    /** For a model's output of shape [items, length, ...], a view of each item without its padding. */
    public List<Tensor> unpad(Tensor output) {
        return unpad(output, 1);
    }

    /** As {@link #unpad(Tensor)}, for an output whose length is on another axis. */
    public List<Tensor> unpad(Tensor output, int axis) {
        Spec spec = Arguments.given("unpad", "the output", output).handle.spec();
        spec.requirePlain("unpad");
        boolean[] present = present("unpad");
        long[] shape = spec.shape();
        int along = Shapes.axis("unpad", axis, shape.length, shape);
        if (along == 0 || shape[0] != mask.shape()[0] || shape[along] != mask.shape()[1]) {
            throw new IllegalArgumentException("unpad: the output has shape " + Shapes.text(shape)
                    + ", but the mask has " + Shapes.text(mask.shape())
                    + "; it needs the items on axis 0, and their length on axis " + Math.max(along, 1));
        }
        List<View> views = new ArrayList<>();
        for (int item = 0; item < shape[0]; item++) {
            int index = item;
            int[] range = dataOf(present, item, (int) shape[along]);
            views.add(output.handle
                    .view()
                    .arranged(whole -> whole.narrow(along, range[0], range[1]).select(0, index)));
        }
        return Ops.views("unpad", output, views);
    }

    /** The start and length of an item's data. */
    private static int[] dataOf(boolean[] present, int item, int width) {
        int start = 0;
        int count = 0;
        for (int i = 0; i < width; i++) {
            if (present[item * width + i]) {
                start = count == 0 ? i : start;
                if (i != start + count++) {
                    throw new IllegalArgumentException("unpad: the mask of item " + item + " has a gap before position "
                            + i + ", so no view holds its data");
                }
            }
        }
        return new int[] {start, count};
    }

    private boolean[] present(String op) {
        if (mask.rank() != 2) {
            throw new IllegalArgumentException(
                    op + ": the mask has shape " + Shapes.text(mask.shape()) + "; this needs one of [items, length]");
        }
        mask.handle.requireOpen(op);
        try (Tensor flags = mask.as(DType.BOOL)) {
            return flags.toBooleanArray();
        }
    }

    @Override
    public void close() {
        values.close();
        mask.close();
    }
}
