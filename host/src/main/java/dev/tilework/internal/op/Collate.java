package dev.tilework.internal.op;

import dev.tilework.internal.layout.Shapes;
import dev.tilework.internal.layout.Spec;
import dev.tilework.internal.move.Fit;
import dev.tilework.internal.move.MoveBuilder;
import dev.tilework.internal.move.Source;
import dev.tilework.internal.move.Step;
import dev.tilework.internal.number.Fill;
import java.util.List;

/** Stacks items of different sizes into a padded batch. As {@code collate} it writes the mask in the same pass. */
public final class Collate implements Transform {
    private final boolean masks;
    private final Spec[] items;
    private final BatchSpec batch;

    public Collate(boolean masks, Spec[] items, CollateOptions options) {
        this.masks = masks;
        this.items = items;
        if (items.length == 0) {
            throw new IllegalArgumentException(
                    (masks ? "collate" : "padAndStack") + ": there are no inputs; give at least one");
        }
        options.requireUntrimmed(masks ? "collate" : "padAndStack");
        batch = new BatchSpec(masks, items, items.length, 0, options);
    }

    @Override
    public String name() {
        return batch.name();
    }

    @Override
    public List<Spec> results() {
        return batch.results;
    }

    private record CollateKey(
            int axis,
            CollateOptions.PadSide placement,
            CollateOptions.Truncation truncation,
            int keepsFirst,
            int keepsLast,
            int fills,
            int fillAxis) {
        @Override
        public boolean equals(Object other) {
            return other instanceof CollateKey key
                    && axis == key.axis
                    && placement == key.placement
                    && truncation == key.truncation
                    && keepsFirst == key.keepsFirst
                    && keepsLast == key.keepsLast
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
        return new CollateKey(
                batch.axis,
                batch.options.placement(),
                batch.options.truncation(),
                batch.options.keepsFirst(),
                batch.options.keepsLast(),
                batch.fills.length,
                batch.fillAxis);
    }

    @Override
    public Fill[] fills() {
        return batch.fills;
    }

    @Override
    public void fold(MoveBuilder move) {
        int values = items.length;
        int mask = values + 1;
        int axis = batch.axis;
        long[] to = move.layout(values).strides();
        long[] toMask = masks ? move.layout(mask).strides() : to;
        long[] itemStrides = Shapes.removed(to, 0);
        long[] maskStrides = Shapes.removed(toMask, 0);
        Fill present = masks ? batch.present() : Fill.ZERO;
        Source.Filled fill = move.own(0, batch.fill(), values);
        Source.Filled absent = new Source.Filled(Fill.ZERO);
        Frame frame = Frame.of(batch.room);
        Frame maskFrame = axis < 0 ? frame : Frame.of(new long[] {batch.room[axis]});
        for (int i = 0; i < items.length; i++) {
            for (int dim = 0; dim < batch.room.length; dim++) {
                place(frame, dim, items[i].shape()[dim]);
            }
            List<Step> cast = Conversions.cast(name(), items[i], batch.type());
            for (Frame part : keptParts(frame, items[i])) {
                part.addInside(part.cropped(move.copy(i, values)).then(cast).at(i * to[0]), itemStrides);
            }
            if (batch.fillAxis < 0) {
                frame.addOutside(move, fill, values, i * to[0], itemStrides);
            }
            for (int index = 0; batch.fillAxis >= 0 && index < batch.fills.length; index++) {
                frame.atIndex(batch.fillAxis, index)
                        .addOutside(
                                move,
                                move.own(index, batch.fills[index], values),
                                values,
                                i * to[0] + index * itemStrides[batch.fillAxis],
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

    /** An item whose excess is dropped from its middle is kept in two parts. */
    private List<Frame> keptParts(Frame frame, Spec item) {
        int axis = batch.axis;
        long first = axis < 0 ? 0 : batch.options.fit(batch.room[axis]).first(item.shape()[axis]);
        return first == 0 || first == frame.kept()[axis]
                ? List.of(frame)
                : frame.cut(axis, first, item.shape()[axis] - frame.kept()[axis]);
    }

    private void place(Frame frame, int dim, long own) {
        Fit fit = batch.options.fit(frame.shape()[dim]);
        frame.kept()[dim] = fit.kept(own);
        frame.skipped()[dim] = fit.first(own) == 0 ? own - fit.kept(own) : 0;
        frame.before()[dim] = fit.before(own);
    }
}
