package dev.tilework.internal.op;

import static java.lang.Math.ceilDiv;

import dev.tilework.internal.layout.Shapes;
import dev.tilework.internal.layout.Spec;
import dev.tilework.internal.move.Fit;
import dev.tilework.internal.move.RunArguments;
import dev.tilework.internal.move.Step;
import dev.tilework.internal.number.Constant;
import dev.tilework.internal.number.ElementType;
import dev.tilework.internal.number.Fill;
import java.util.List;

/** The shapes, types and fills of a padded batch. Making one checks the items and the options. */
public final class BatchSpec {
    private final boolean masks;
    private final Spec[] items;
    private final long firstNumber;
    final CollateOptions options;

    /** The one axis on which items may differ, or -1 for all. */
    final int axis;

    /** The shape of a padded item. */
    final long[] room;

    final List<Spec> results;

    /** Empty for all bits zero. */
    final Fill[] fills;

    /** The axis that has a fill for each index, or -1. */
    final int fillAxis;

    /**
     * A batch with a mask, of {@code count} items that differ only on axis 0. Only the longest is checked; {@code number} is
     * its index, for errors.
     */
    public static BatchSpec ofRows(long count, Spec longest, long number, CollateOptions options) {
        return new BatchSpec(true, new Spec[] {longest}, count, number, options);
    }

    @SuppressWarnings("ReferenceEquality") // Items that share a spec need one check.
    BatchSpec(boolean masks, Spec[] items, long count, long firstNumber, CollateOptions options) {
        this.firstNumber = firstNumber;
        this.masks = masks;
        this.items = items;
        this.options = options;
        items[0].requirePlain(name());
        axis = options.shape() == null ? Shapes.axis(name(), options.axis(), items[0].rank(), items[0].shape()) : -1;
        Spec first = Spec.first(items, axis);
        for (int i = 0; i < items.length; i++) {
            if (i == 0 || items[i] != items[i - 1]) {
                check(i);
            }
        }
        room = first.shape().clone();
        for (int dim = 0; dim < room.length; dim++) {
            if (axis < 0 || dim == axis) {
                room[dim] = roomOn(dim, axis < 0 ? options.shape()[dim] : options.length());
            }
        }
        ElementType type = options.itemType() == null ? first.type() : options.itemType();
        Spec batch = Spec.ofResult(name(), type, Shapes.inserted(room, 0, count), 0);
        long[] maskShape = axis < 0 ? batch.shape() : new long[] {count, room[axis]};
        results = masks ? List.of(batch, Spec.ofResult(name(), options.maskType(), maskShape, 0)) : List.of(batch);
        fillAxis = options.valueAxis() == null ? -1 : checkedFillAxis();
        fills = options.values().isEmpty()
                ? RunArguments.NO_FILLS
                : new Fill[options.values().size()];
        for (int i = 0; i < fills.length; i++) {
            fills[i] = options.values().get(i).fill(name(), type);
        }
        if (options.truncation() != CollateOptions.Truncation.NONE && !options.isBounded()) {
            throw new IllegalArgumentException(
                    name() + ": truncateOn has nothing to truncate to, since the batch grows to its longest item; "
                            + (axis < 0 ? "give toShape a length" : "cap it with atMost"));
        }
    }

    private void check(int index) {
        Spec item = items[index];
        if (options.itemType() == null) {
            items[0].requireSameKind(name(), index, item);
        } else if (index == 0 || !item.type().equals(items[0].type()) || item.c0() != 0) {
            List<Step> _ = Conversions.cast(name(), item, options.itemType());
        }
        if (axis >= 0) {
            items[0].requireSameDims(name(), index, item, axis);
        } else if (item.rank() != options.shape().length) {
            throw new IllegalArgumentException(
                    name() + ": input " + index + " has shape " + Shapes.text(item.shape()) + ", but toShape was given "
                            + Shapes.text(options.shape()) + "; it needs an entry for each axis of the items");
        }
    }

    private int checkedFillAxis() {
        int at = Shapes.axis(name(), options.valueAxis(), room.length, room);
        if (!Shapes.agree(options.values().size(), room[at])) {
            throw new IllegalArgumentException(
                    name() + ": withValues has " + options.values().size() + " values, but axis " + at
                            + " of the padded items' shape " + Shapes.text(room) + " needs " + room[at]);
        }
        return at;
    }

    private long roomOn(int dim, long wanted) {
        int longest = 0;
        boolean open = false;
        for (int i = 0; i < items.length; i++) {
            open |= items[i].shape()[dim] == Shapes.OPEN;
            longest = items[i].shape()[dim] > items[longest].shape()[dim] ? i : longest;
        }
        long own = items[longest].shape()[dim];
        long rounded =
                ceilDiv(wanted == CollateOptions.LONGEST ? own : wanted, options.multiple()) * options.multiple();
        long length = Math.min(rounded, options.most());
        if (own > length && options.truncation() == CollateOptions.Truncation.NONE) {
            throw new IllegalArgumentException(name() + ": input " + (firstNumber + longest) + " has length " + own
                    + (axis < 0 ? " on axis " + dim : "") + ", over the batch's " + length + "; raise that, "
                    + (axis < 0 ? "resize an image with resized(Resize.within(height, width), filter), " : "")
                    + "or allow truncation with truncateOn");
        }
        return open && wanted == CollateOptions.LONGEST ? Shapes.OPEN : length;
    }

    String name() {
        return masks ? "collate" : "padAndStack";
    }

    /** The values, and then any mask. */
    public List<Spec> results() {
        return results;
    }

    /** Whether it pads axis 0 alone, with one fill, in whole bytes. */
    public boolean padsOnlyLengths() {
        return axis == 0 && fillAxis < 0 && type().bits() >= Byte.SIZE;
    }

    /** How axis 0 of each item is padded or truncated. */
    public Fit fit() {
        return options.fit(room[0]);
    }

    public boolean truncates() {
        return options.truncation() != CollateOptions.Truncation.NONE;
    }

    public ElementType maskType() {
        return options.maskType();
    }

    public ElementType type() {
        return results.getFirst().type();
    }

    public Fill fill() {
        return fills.length == 0 ? Fill.ZERO : fills[0];
    }

    /** The mask's value where there is data. */
    public Fill present() {
        return Constant.ONE.fill(name(), options.maskType());
    }
}
