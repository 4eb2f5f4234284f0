package dev.tilework.internal.op;

import static java.lang.Math.ceilDiv;

import dev.tilework.internal.layout.Shapes;
import dev.tilework.internal.layout.Spec;
import dev.tilework.internal.move.MoveBuilder;
import dev.tilework.internal.number.Constant;
import dev.tilework.internal.number.Fill;
import java.util.List;

/** Stacks items of different lengths into a padded batch, and writes its mask in the same launch. */
public final class Collate implements Operation {
    private final Spec[] items;
    private final CollateOptions options;
    private final int axis;
    private final long length;
    private final Spec batch;
    private final Spec mask;
    private final Fill fill;
    private final Fill present;

    public Collate(Spec[] items, CollateOptions options) {
        if (items.length == 0) {
            throw new IllegalArgumentException("collate: there are no inputs; give at least one");
        }
        this.items = items;
        this.options = options;
        Spec first = items[0];
        first.requirePlain(name());
        axis = Shapes.axis(name(), options.axis(), first.rank(), first.shape());
        long longest = 0;
        for (int i = 0; i < items.length; i++) {
            first.requireSameKind(name(), i, items[i]);
            first.requireSameDims(name(), i, items[i], axis);
            longest = Math.max(longest, items[i].shape()[axis]);
            if (options.length() != CollateOptions.LONGEST
                    && longest > options.length()
                    && options.truncation() == CollateOptions.Truncation.NONE) {
                throw new IllegalArgumentException(
                        "collate: input " + i + " has length " + longest + ", over the batch's " + options.length()
                                + "; raise that, or allow truncation with truncateOn");
            }
        }
        long wanted = options.length() == CollateOptions.LONGEST ? longest : options.length();
        length = ceilDiv(wanted, options.multiple()) * options.multiple();
        long[] shape = Shapes.inserted(Shapes.with(first.shape(), axis, length), 0, items.length);
        batch = Spec.checked(name(), first.type(), shape, 0);
        mask = Spec.checked(name(), options.maskType(), new long[] {items.length, length}, 0);
        fill = options.value() == null ? Fill.ZERO : options.value().fill(name(), first.type());
        present = Constant.ONE.fill(name(), options.maskType());
    }

    @Override
    public String name() {
        return "collate";
    }

    @Override
    public List<Spec> results() {
        return List.of(batch, mask);
    }

    @Override
    public long[] parameters() {
        return new long[] {axis, options.padLeft() ? 1 : 0, options.truncation().ordinal(), fill.low(), fill.high()};
    }

    @Override
    public void fold(MoveBuilder move) {
        int count = items.length;
        long[] to = move.layout(count).strides();
        long[] toMask = move.layout(count + 1).strides();
        long[] itemStrides = Shapes.removed(to, 0);
        long[] shape = Shapes.removed(batch.shape(), 0);
        for (int i = 0; i < count; i++) {
            long own = items[i].shape()[axis];
            long kept = Math.min(own, length);
            long dropped = options.truncation() == CollateOptions.Truncation.LEFT ? own - kept : 0;
            long dataAt = options.padLeft() ? length - kept : 0;
            long[] zeros = new long[shape.length];
            Frame frame = new Frame(
                    shape,
                    Shapes.with(zeros, axis, dropped),
                    Shapes.with(shape, axis, kept),
                    Shapes.with(zeros, axis, dataAt));
            frame.addInside(frame.cropped(move.copy(i, count)).at(i * to[0]), itemStrides);
            frame.addOutside(move, fill, count, i * to[0], itemStrides);
            long fillAt = options.padLeft() ? 0 : kept;
            move.fill(present, count + 1)
                    .at(i * toMask[0] + dataAt * toMask[1])
                    .filling(kept, toMask[1])
                    .add();
            move.fill(Fill.ZERO, count + 1)
                    .at(i * toMask[0] + fillAt * toMask[1])
                    .filling(length - kept, toMask[1])
                    .add();
        }
    }
}
