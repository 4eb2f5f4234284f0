package dev.tilework.internal.move;

import dev.tilework.internal.layout.Layout;
import dev.tilework.internal.layout.Shapes;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;

/**
 * One side of a region, counted in the indices of the dense value that it reads or writes. Each dim takes {@code step} indices at a time
 * along one axis, and never goes backward. The offset and the strides place the region's other side.
 *
 * @param start the first index on each stored axis
 */
record Box(long[] start, AxisStep[] dims, long offset, long entry) {
    /** A dim that stays in place has a step of 0, and an axis of -1. */
    record AxisStep(long extent, int axis, long step, long stride, long entry) {}

    /** What a strided region reads of a value, or null if that is no grid of its indices. The bits are those of its target's elements. */
    static Box read(Region region, Layout dense, int bits) {
        long target = region.inElements(region.targetOffset(), bits);
        return of(
                dense, region.inElements(region.sourceOffset(), bits), target, region.firstEntry(), region.dims(bits));
    }

    /** What a region writes of a value, or null if it leaves gaps. */
    static Box written(Region region, Layout dense, int bits) {
        List<Dim> swapped = region.dims(bits);
        swapped.replaceAll(
                dim -> new Dim(dim.extent(), /* source= */ dim.target(), /* target= */ dim.source(), dim.entry()));
        long source = region.inElements(region.sourceOffset(), bits);
        Box box = of(dense, region.inElements(region.targetOffset(), bits), source, region.firstEntry(), swapped);
        return box != null && box.isSolid() ? box : null;
    }

    /** The dims' source strides walk the value, and their target strides the other side. */
    private static Box of(Layout dense, long position, long offset, long entry, List<Dim> dims) {
        for (Dim dim : dims) {
            long back = dim.source() < 0 ? dim.extent() - 1 : 0;
            position += back * dim.source();
            offset += back * dim.target();
            entry += back * dim.entry();
        }
        long[] start = dense.indexAt(position);
        long[] reached = start.clone();
        List<AxisStep> steps = new ArrayList<>();
        for (Dim dim : dims) {
            long sign = dim.source() < 0 ? -1 : 1;
            if (dim.source() == 0) {
                steps.add(new AxisStep(dim.extent(), -1, 0, dim.target(), dim.entry()));
            }
            // A dim that runs past the end of its axis goes on in whole turns of the next one out.
            for (long done = 1, extent; dim.source() != 0 && done < dim.extent(); done *= extent) {
                long distance = sign * dim.source() * done;
                int axis = dense.axisOf(distance);
                long length = dense.shape()[axis];
                long step = distance / dense.strides()[axis];
                long left = dim.extent() / done;
                extent = Math.min(left, Math.ceilDiv(length, step));
                reached[axis] += step * (extent - 1);
                if (step * dense.strides()[axis] != distance
                        || reached[axis] >= length
                        || left % extent != 0
                        || (extent < left && length % step != 0)) {
                    return null;
                }
                steps.add(new AxisStep(extent, axis, step, sign * dim.target() * done, sign * dim.entry() * done));
            }
        }
        return new Box(start, steps.toArray(new AxisStep[0]), offset, entry);
    }

    /** Whether it visits adjacent indices of each axis, once each. */
    boolean isSolid() {
        long axes = 0;
        for (AxisStep dim : dims) {
            axes |= dim.step == 1 ? 1L << dim.axis : 0;
        }
        return Long.bitCount(axes) == dims.length;
    }

    /** The highest index on an axis. */
    long last(int axis) {
        long last = start[axis];
        for (AxisStep dim : dims) {
            last += dim.axis == axis ? dim.step * (dim.extent - 1) : 0;
        }
        return last;
    }

    /** Gives the parts of this box that lie inside a solid one, which it is known to do on the axes before {@code firstAxis}. */
    void clip(Box bounds, int firstAxis, Consumer<Box> parts) {
        for (int axis = firstAxis; axis < start.length; axis++) {
            long last = last(axis);
            long limit = bounds.last(axis);
            if (last < bounds.start[axis] || start[axis] > limit) {
                return;
            }
            if (start[axis] < bounds.start[axis] || last > limit) {
                cut(bounds, axis, parts);
                return;
            }
        }
        parts.accept(this);
    }

    /** Cuts the axis's outermost dim into the indices that lie wholly inside the bounds, and single ones that lie partly inside. */
    private void cut(Box bounds, int axis, Consumer<Box> parts) {
        int outer = -1;
        for (int i = 0; i < dims.length; i++) {
            outer = dims[i].axis == axis && (outer < 0 || dims[i].step > dims[outer].step) ? i : outer;
        }
        long step = dims[outer].step;
        long highest = dims[outer].extent - 1;
        long innerLast = last(axis) - step * highest;
        long firstInside = Math.max(Math.ceilDiv(bounds.start[axis] - start[axis], step), 0);
        long lastInside = Math.min(Math.floorDiv(bounds.last(axis) - innerLast, step), highest);
        long lastTouching = Math.min(Math.floorDiv(bounds.last(axis) - start[axis], step), highest);
        long index = Math.max(Math.ceilDiv(bounds.start[axis] - innerLast, step), 0);
        while (index <= lastTouching) {
            long length = index == firstInside ? Math.max(lastInside - index + 1, 1) : 1;
            narrow(outer, index, length).clip(bounds, axis, parts);
            index += length;
        }
    }

    private Box narrow(int index, long from, long length) {
        AxisStep dim = dims[index];
        AxisStep[] kept = dims.clone();
        kept[index] = length == 1
                ? new AxisStep(1, -1, 0, 0, 0)
                : new AxisStep(length, dim.axis, dim.step, dim.stride, dim.entry);
        return new Box(
                Shapes.with(start, dim.axis, start[dim.axis] + from * dim.step),
                kept,
                offset + from * dim.stride,
                entry + from * dim.entry);
    }

    /** Sets loops from the source of a solid box that was written, in which this one lies, to the target of this one. */
    void through(Box written, boolean fills, Dims loops) {
        long source = written.offset;
        long first = entry + written.entry;
        long[] strides = new long[start.length];
        long[] entries = new long[start.length];
        for (AxisStep dim : written.dims) {
            strides[dim.axis] = dim.stride;
            entries[dim.axis] = dim.entry;
            source += (start[dim.axis] - written.start[dim.axis]) * dim.stride;
            first += (start[dim.axis] - written.start[dim.axis]) * dim.entry;
        }
        loops.from(source, offset, first);
        for (AxisStep dim : dims) {
            long stride = dim.step == 0 ? 0 : dim.step * strides[dim.axis];
            long walked = dim.entry + (dim.step == 0 ? 0 : dim.step * entries[dim.axis]);
            // A fill has no source, and takes the target's strides so that its dims merge.
            loops.add(dim.extent, fills ? dim.stride : stride, dim.stride, walked);
        }
    }
}
