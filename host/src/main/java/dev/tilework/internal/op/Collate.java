package dev.tilework.internal.op;

import static java.lang.Math.ceilDiv;

import dev.tilework.internal.layout.Shapes;
import dev.tilework.internal.layout.Spec;
import dev.tilework.internal.move.MoveBuilder;
import dev.tilework.internal.move.Ragged;
import dev.tilework.internal.move.RunArguments;
import dev.tilework.internal.move.Source;
import dev.tilework.internal.move.Step;
import dev.tilework.internal.number.Constant;
import dev.tilework.internal.number.ElementType;
import dev.tilework.internal.number.Fill;
import java.util.List;
import java.util.Optional;

/** Stacks items of different sizes into a padded batch. As {@code collate} it writes the mask in the same pass. */
public final class Collate implements Transform {

    private final boolean masks;
    private final Spec[] items;
    private final CollateOptions options;

    /** The one axis on which items may differ, or -1 for all. */
    private final int axis;

    /** The shape of a padded item. */
    private final long[] room;

    private final List<Spec> results;

    /** Empty for all bits zero. */
    private final Fill[] fills;

    /** The axis that has a fill for each index, or -1. */
    private final int fillAxis;

    @SuppressWarnings("ReferenceEquality") // Items that share a spec need one check.
    public Collate(boolean masks, Spec[] items, CollateOptions options) {
        this.masks = masks;
        this.items = items;
        this.options = options;
        if (items.length == 0) {
            throw new IllegalArgumentException(name() + ": there are no inputs; give at least one");
        }
        Spec first = items[0];
        first.requirePlain(name());
        axis = options.shape() == null ? Shapes.axis(name(), options.axis(), first.rank(), first.shape()) : -1;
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
        Spec batch = Spec.checked(name(), type, Shapes.inserted(room, 0, items.length), 0);
        long[] maskShape = axis < 0 ? batch.shape() : new long[] {items.length, room[axis]};
        results = masks ? List.of(batch, Spec.checked(name(), options.maskType(), maskShape, 0)) : List.of(batch);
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
        if (options.values().size() != room[at]) {
            throw new IllegalArgumentException(
                    name() + ": withValues has " + options.values().size() + " values, but axis " + at
                            + " of the padded items' shape " + Shapes.text(room) + " needs " + room[at]);
        }
        return at;
    }

    private long roomOn(int dim, long wanted) {
        int longest = 0;
        for (int i = 1; i < items.length; i++) {
            longest = items[i].shape()[dim] > items[longest].shape()[dim] ? i : longest;
        }
        long own = items[longest].shape()[dim];
        long rounded =
                ceilDiv(wanted == CollateOptions.LONGEST ? own : wanted, options.multiple()) * options.multiple();
        long length = Math.min(rounded, options.most());
        if (own > length && options.truncation() == CollateOptions.Truncation.NONE) {
            throw new IllegalArgumentException(name() + ": input " + longest + " has length " + own
                    + (axis < 0 ? " on axis " + dim : "") + ", over the batch's " + length + "; raise that, "
                    + (axis < 0 ? "resize an image with resized(Resize.within(height, width), filter), " : "")
                    + "or allow truncation with truncateOn");
        }
        return length;
    }

    @Override
    public String name() {
        return masks ? "collate" : "padAndStack";
    }

    @Override
    public List<Spec> results() {
        return results;
    }

    private record Key(
            int axis,
            CollateOptions.Placement placement,
            CollateOptions.Truncation truncation,
            int fills,
            int fillAxis) {
        @Override
        public boolean equals(Object other) {
            return other instanceof Key key
                    && axis == key.axis
                    && placement == key.placement
                    && truncation == key.truncation
                    && fills == key.fills
                    && fillAxis == key.fillAxis;
        }

        @Override
        public int hashCode() {
            return 31 * axis + placement.ordinal();
        }
    }

    @Override
    public Record key() {
        return new Key(axis, options.placement(), options.truncation(), fills.length, fillAxis);
    }

    @Override
    public Fill[] fills() {
        return fills;
    }

    private Fill fill(int index) {
        return fills.length == 0 ? Fill.ZERO : fills[index];
    }

    @Override
    public void fold(MoveBuilder move) {
        int values = items.length;
        int mask = values + 1;
        long[] to = move.layout(values).strides();
        long[] toMask = masks ? move.layout(mask).strides() : to;
        long[] itemStrides = Shapes.removed(to, 0);
        long[] maskStrides = Shapes.removed(toMask, 0);
        Fill present = masks ? Constant.ONE.fill(name(), options.maskType()) : Fill.ZERO;
        Source.Filled fill = move.own(0, fill(0), values);
        Source.Filled absent = new Source.Filled(Fill.ZERO);
        Frame frame = Frame.of(room);
        Frame maskFrame = axis < 0 ? frame : Frame.of(new long[] {room[axis]});
        for (int i = 0; i < items.length; i++) {
            for (int dim = 0; dim < room.length; dim++) {
                place(frame, dim, items[i].shape()[dim]);
            }
            List<Step> cast =
                    Conversions.cast(name(), items[i], results.getFirst().type());
            frame.addInside(frame.cropped(move.copy(i, values)).then(cast).at(i * to[0]), itemStrides);
            if (fillAxis < 0) {
                frame.addOutside(move, fill, values, i * to[0], itemStrides);
            }
            for (int index = 0; fillAxis >= 0 && index < fills.length; index++) {
                frame.atIndex(fillAxis, index)
                        .addOutside(
                                move,
                                move.own(index, fills[index], values),
                                values,
                                i * to[0] + index * itemStrides[fillAxis],
                                itemStrides);
            }
            if (masks) {
                if (axis >= 0) {
                    place(maskFrame, 0, items[i].shape()[axis]);
                }
                maskFrame.addInside(move.fill(present, mask).at(i * toMask[0]), maskStrides);
                maskFrame.addOutside(move, absent, mask, i * toMask[0], maskStrides);
            }
        }
    }

    /** The same op on the Java arrays that its items stand for, if it has a mask, and rows of at most this length in whole bytes. */
    public Optional<Operation> ofRows(Object[] rows, int[] lengths, int longest) {
        ElementType type = results.getFirst().type();
        if (!masks
                || fillAxis >= 0
                || room.length != 1
                || room[0] > longest
                || type.bits() < 8
                || options.maskType().bits() < 8) {
            return Optional.empty();
        }
        int[] skipped = new int[items.length];
        int[] kept = new int[items.length];
        long[] before = new long[items.length];
        for (int i = 0; i < items.length; i++) {
            long own = lengths[i];
            kept[i] = (int) Math.min(own, room[0]);
            skipped[i] = (int) options.dropped(own, room[0]);
            before[i] = options.before(kept[i], room[0]);
        }
        return Optional.of(new JavaRows(
                name(),
                results,
                new Ragged(
                        rows,
                        room[0],
                        skipped,
                        kept,
                        before,
                        items[0].type(),
                        Conversions.cast(name(), items[0], type),
                        fill(0),
                        options.maskType(),
                        Constant.ONE.fill(name(), options.maskType()))));
    }

    private void place(Frame frame, int dim, long own) {
        long length = frame.shape()[dim];
        frame.kept()[dim] = Math.min(own, length);
        frame.skipped()[dim] = options.dropped(own, length);
        frame.before()[dim] = options.before(frame.kept()[dim], length);
    }
}
