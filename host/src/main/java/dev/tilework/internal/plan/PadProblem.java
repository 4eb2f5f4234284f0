package dev.tilework.internal.plan;

import dev.tilework.internal.number.Fill;
import java.util.ArrayList;
import java.util.List;

/**
 * A constant pad of operand 0 into operand 1. Crops are already in the offset and the kept extents, and the last axis
 * counts bytes, with strides of 1.
 */
public record PadProblem(List<Axis> axes, long sourceOffset, Fill fill, int elementBytes, int[] phases)
        implements Problem {

    /** An output axis: {@code before} positions of fill, {@code kept} of the input, then fill up to the extent. */
    public record Axis(long extent, long before, long kept, long sourceStride, long targetStride) {
        public boolean isPadded() {
            return kept != extent;
        }

        public boolean keeps(long index) {
            return index >= before && index < before + kept;
        }
    }

    public Axis row() {
        return axes.getLast();
    }

    public long rows() {
        return outputBytes() / row().extent();
    }

    /** Output bytes under one index of an axis. */
    public long slabBytes(int axis) {
        long bytes = 1;
        for (int i = axis + 1; i < axes.size(); i++) {
            bytes *= axes.get(i).extent();
        }
        return bytes;
    }

    @Override
    public long outputBytes() {
        return slabBytes(-1);
    }

    /** How far the kept bytes lie from the first of them, forward for a sign of 1 and backward for -1. */
    public long reach(int sign) {
        long reach = 0;
        for (Axis axis : axes) {
            reach += Long.signum(axis.sourceStride()) == sign ? axis.sourceStride() * (axis.kept() - 1) : 0;
        }
        return reach;
    }

    public int sourcePhase() {
        return (int) ((phases[0] + sourceOffset) & 15);
    }

    public boolean denseTarget() {
        for (int i = 0; i < axes.size(); i++) {
            if (axes.get(i).targetStride() != slabBytes(i)) {
                return false;
            }
        }
        return true;
    }

    /** The largest power of two, up to 16, that divides every run and address. */
    public int unit() {
        long all = 16 | sourcePhase() | phases[1] | row().extent() | row().before() | row().kept();
        for (int i = 0; i < axes.size() - 1; i++) {
            all |= axes.get(i).sourceStride();
        }
        return (int) Long.lowestOneBit(all);
    }

    /** The input's box, if {@code withInterior}, and two boxes of fill for each padded axis. */
    public CopyProblem asBoxes(boolean withInterior) {
        List<Box> boxes = new ArrayList<>();
        if (withInterior) {
            interior(BoxBuilder.copying(0, 1).offset(sourceOffset, 0), axes.size())
                    .addTo(boxes, "pad", 8);
        }
        for (int i = 0; i < axes.size(); i++) {
            Axis axis = axes.get(i);
            addBorder(boxes, i, 0, axis.before());
            addBorder(boxes, i, axis.before() + axis.kept(), axis.extent());
        }
        return new CopyProblem(boxes, elementBytes, phases);
    }

    private BoxBuilder interior(BoxBuilder box, int outerAxes) {
        for (Axis axis : axes.subList(0, outerAxes)) {
            box.offset(0, axis.before() * axis.targetStride())
                    .dim(axis.kept(), axis.sourceStride(), axis.targetStride());
        }
        return box;
    }

    private void addBorder(List<Box> boxes, int index, long from, long to) {
        long stride = axes.get(index).targetStride();
        BoxBuilder box = interior(BoxBuilder.filling(fill, 1), index);
        box.offset(0, from * stride).dim(to - from, 0, stride);
        for (Axis inner : axes.subList(index + 1, axes.size())) {
            box.dim(inner.extent(), 0, inner.targetStride());
        }
        box.addTo(boxes, "pad", 8);
    }
}
