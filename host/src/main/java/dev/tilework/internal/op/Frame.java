package dev.tilework.internal.op;

import dev.tilework.internal.layout.Shapes;
import dev.tilework.internal.move.MoveBuilder;
import dev.tilework.internal.move.Source;
import java.util.List;

/**
 * Where a box of the input lies in a larger box of the output. On each axis, {@code skipped} indices of the input are
 * dropped, and the next {@code kept} land after {@code before} indices of the output.
 */
record Frame(long[] shape, long[] skipped, long[] kept, long[] before) {
    /** A frame whose inner box is yet to be set. */
    static Frame of(long[] shape) {
        return new Frame(shape, new long[shape.length], new long[shape.length], new long[shape.length]);
    }

    /** The frame of one index of an axis of the outer box. */
    Frame atIndex(int axis, long index) {
        boolean inside = index >= before[axis] && index < before[axis] + kept[axis];
        return new Frame(
                Shapes.with(shape, axis, 1),
                skipped,
                Shapes.with(kept, axis, inside ? 1 : 0),
                Shapes.with(before, axis, 0));
    }

    /** Splits the inner box after {@code first} indices of an axis. The second part skips {@code gap} more indices of the input. */
    List<Frame> cut(int axis, long first, long gap) {
        return List.of(
                new Frame(shape, skipped, Shapes.with(kept, axis, first), before),
                new Frame(
                        shape,
                        Shapes.with(skipped, axis, skipped[axis] + first + gap),
                        Shapes.with(kept, axis, kept[axis] - first),
                        Shapes.with(before, axis, before[axis] + first)));
    }

    /** Adds the dims of the inner box to a copy or fill that has been started at the outer box's corner. */
    void addInside(MoveBuilder region, long[] targetStrides) {
        for (int axis = 0; axis < shape.length; axis++) {
            region.at(before[axis] * targetStrides[axis]);
        }
        region.across(kept, targetStrides).add();
    }

    /** Moves a copy's start past what is dropped. */
    MoveBuilder cropped(MoveBuilder copy) {
        for (int axis = 0; axis < shape.length; axis++) {
            copy.skip(axis, skipped[axis]);
        }
        return copy;
    }

    /** Fills all that is outside the inner box, with up to two regions for each axis. */
    void addOutside(MoveBuilder move, Source.Filled fill, int target, long corner, long[] strides) {
        if (Shapes.product(kept, 0, kept.length) == 0) {
            move.fill(fill, target).at(corner).across(shape, strides).add();
            return;
        }
        for (int axis = 0; axis < shape.length; axis++) {
            long end = before[axis] + kept[axis];
            if (before[axis] > 0) {
                addSide(move.fill(fill, target).at(corner), axis, before[axis], strides);
            }
            if (end < shape[axis]) {
                addSide(move.fill(fill, target).at(corner + end * strides[axis]), axis, shape[axis] - end, strides);
            }
        }
    }

    /** A side spans the inner box on earlier axes, and the outer box on later ones. */
    private void addSide(MoveBuilder fill, int side, long thickness, long[] strides) {
        for (int axis = 0; axis < shape.length; axis++) {
            fill.at(axis < side ? before[axis] * strides[axis] : 0)
                    .filling(axis < side ? kept[axis] : axis == side ? thickness : shape[axis], strides[axis]);
        }
        fill.add();
    }
}
