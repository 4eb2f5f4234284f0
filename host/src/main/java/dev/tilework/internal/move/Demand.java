package dev.tilework.internal.move;

import static java.lang.Math.ceilDiv;
import static java.lang.Math.floorDiv;

import dev.tilework.internal.layout.Layout;
import dev.tilework.internal.layout.Shapes;
import dev.tilework.internal.number.Fill;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;

/**
 * A region whose source has no memory yet: a grid of a value's indices, the steps that its elements take, and where they go in a
 * target. Fusing an op is turning a demand on its result into demands on its inputs.
 *
 * @param start the first index on each stored axis of the value
 * @param dims none has a single index, and those along one axis nest like digits
 * @param fill null, or the constant that takes the value's place, in the type from before the steps
 */
public record Demand(long[] start, Dim[] dims, long targetOffset, long firstEntry, List<Step> steps, Fill fill) {
    /** Takes {@code step} indices at a time along an axis. The step is never negative, and with a step of 0 the axis is -1. */
    public record Dim(long extent, int axis, long step, long targetStride, long entryStride) {
        private long stride(long[] strides) {
            return axis < 0 ? 0 : step * strides[axis];
        }
    }

    /** All of a value, copied to a layout of its stored shape. */
    public static Demand whole(Layout target) {
        Dim[] dims = new Dim[target.rank()];
        int count = 0;
        for (int axis = 0; axis < dims.length; axis++) {
            if (target.shape()[axis] > 1) {
                dims[count++] = new Dim(target.shape()[axis], axis, 1, target.strides()[axis], 0);
            }
        }
        return new Demand(new long[dims.length], Arrays.copyOf(dims, count), target.offset(), 0, List.of(), null);
    }

    public long size() {
        long size = 1;
        for (Dim dim : dims) {
            size *= dim.extent;
        }
        return size;
    }

    /** How many adjacent elements of the target one loop takes, with a fixed step in a value of these strides. */
    public long row(long[] strides) {
        Dim[] inOrder = dims.clone();
        Arrays.sort(inOrder, Comparator.comparingLong(dim -> Math.abs(dim.targetStride)));
        long row = 1;
        for (Dim dim : inOrder) {
            Dim first = inOrder[0];
            if (Math.abs(first.targetStride) != 1
                    || dim.targetStride != row * first.targetStride
                    || dim.stride(strides) != row * first.stride(strides)) {
                break;
            }
            row *= dim.extent;
        }
        return row;
    }

    /** Whether elements that are adjacent in a value of these strides land at least so far apart in the target. */
    public boolean spreads(long[] strides, long distance) {
        for (Dim dim : dims) {
            if (dim.stride(strides) == 1 && dim.extent >= Long.BYTES && Math.abs(dim.targetStride) >= distance) {
                return true;
            }
        }
        return false;
    }

    /** Elements that are adjacent in the target. */
    public long targetRun() {
        long run = 1;
        for (int i = 0; i < dims.length; i++) {
            if (Math.abs(dims[i].targetStride) == run) {
                run *= dims[i].extent;
                i = -1;
            }
        }
        return run;
    }

    public long lowestTarget() {
        long lowest = targetOffset;
        for (Dim dim : dims) {
            lowest += Math.min(dim.targetStride, 0) * (dim.extent - 1);
        }
        return lowest;
    }

    /** Whether a 4-bit target is written in whole bytes, however the source lies. */
    public boolean pairsUp() {
        long positions = lowestTarget();
        boolean adjacent = false;
        for (Dim dim : dims) {
            adjacent |= Math.abs(dim.targetStride) == 1;
            positions |= Math.abs(dim.targetStride) == 1 ? dim.extent : dim.targetStride;
        }
        return adjacent && positions % 2 == 0;
    }

    /** If this copies each element of a value of this stored shape once, the layout that the value has in the target. */
    public Optional<Layout> asLayout(long[] shape) {
        long[] strides = new long[shape.length];
        Arrays.fill(strides, 1);
        for (Dim dim : dims) {
            if (dim.step != 1 || dim.extent != shape[dim.axis]) {
                return Optional.empty();
            }
            strides[dim.axis] = dim.targetStride;
        }
        return steps.isEmpty() && size() == Shapes.product(shape, 0, shape.length)
                ? Optional.of(new Layout(shape, strides, targetOffset))
                : Optional.empty();
    }

    /** Adds what this asks of one patch of the value, as demands on that patch's source. The patch must be a box. */
    public void addThrough(Patch patch, List<Demand> parts) {
        clip(patch, 0, parts);
    }

    private void clip(Patch patch, int firstAxis, List<Demand> parts) {
        for (int axis = firstAxis; axis < start.length; axis++) {
            long last = last(axis);
            if (last < patch.first(axis) || start[axis] > patch.last(axis)) {
                return;
            }
            if (start[axis] < patch.first(axis) || last > patch.last(axis)) {
                cut(patch, axis, parts);
                return;
            }
        }
        parts.add(composed(patch));
    }

    /** The highest index that is read on an axis. */
    long last(int axis) {
        long last = start[axis];
        for (Dim dim : dims) {
            last += dim.axis == axis ? dim.step * (dim.extent - 1) : 0;
        }
        return last;
    }

    /** Cuts the axis's outermost dim into the indices that lie wholly in the patch, and the one at each end that lies partly. */
    private void cut(Patch patch, int axis, List<Demand> parts) {
        int outer = -1;
        for (int i = 0; i < dims.length; i++) {
            outer = dims[i].axis == axis && (outer < 0 || dims[i].step > dims[outer].step) ? i : outer;
        }
        long step = dims[outer].step;
        long highest = dims[outer].extent - 1;
        long innerLast = last(axis) - step * highest;
        long firstInside = Math.max(ceilDiv(patch.first(axis) - start[axis], step), 0);
        long lastInside = Math.min(floorDiv(patch.last(axis) - innerLast, step), highest);
        long lastTouching = Math.min(floorDiv(patch.last(axis) - start[axis], step), highest);
        long index = Math.max(ceilDiv(patch.first(axis) - innerLast, step), 0);
        while (index <= lastTouching) {
            long length = index == firstInside ? Math.max(lastInside - index + 1, 1) : 1;
            narrow(outer, index, length).clip(patch, axis, parts);
            index += length;
        }
    }

    /** Part of one dim. */
    public Demand narrow(int index, long from, long length) {
        Dim dim = dims[index];
        Dim[] kept = Arrays.copyOf(dims, length == 1 ? dims.length - 1 : dims.length);
        if (length == 1) {
            System.arraycopy(dims, index + 1, kept, index, kept.length - index);
        } else {
            kept[index] = new Dim(length, dim.axis, dim.step, dim.targetStride, dim.entryStride);
        }
        return new Demand(
                dim.step == 0 ? start : Shapes.with(start, dim.axis, start[dim.axis] + from * dim.step),
                kept,
                targetOffset + from * dim.targetStride,
                firstEntry + from * dim.entryStride,
                steps,
                fill);
    }

    /** This demand lies wholly in the patch. */
    private Demand composed(Patch patch) {
        Demand inner = patch.demand();
        long[] from = inner.start.clone();
        long entry = firstEntry + inner.firstEntry;
        long target = targetOffset;
        for (int axis = 0; axis < start.length; axis++) {
            Dim along = patch.along(axis);
            if (along != null) {
                long indices = start[axis] - patch.first(axis);
                entry += indices * along.entryStride;
                if (along.step != 0) {
                    from[along.axis] += indices * along.step;
                }
            }
        }
        Dim[] mapped = new Dim[dims.length];
        for (int i = 0; i < dims.length; i++) {
            Dim dim = dims[i];
            Dim along = dim.step == 0 ? null : patch.along(dim.axis);
            if (along == null) {
                mapped[i] = dim;
                continue;
            }
            long step = dim.step * along.step;
            long entryStride = dim.entryStride + dim.step * along.entryStride;
            int sign = step < 0 ? -1 : 1;
            if (step < 0) {
                from[along.axis] += step * (dim.extent - 1);
                target += dim.targetStride * (dim.extent - 1);
                entry += entryStride * (dim.extent - 1);
            }
            mapped[i] = new Dim(dim.extent, along.axis, sign * step, sign * dim.targetStride, sign * entryStride);
        }
        return new Demand(from, mapped, target, entry, Step.chained(inner.steps, steps), inner.fill);
    }

    /** The same elements, counted in another shape of the value, if they form a grid there too. Both layouts are dense. */
    public Optional<Demand> reshaped(Layout from, Layout to) {
        long position = 0;
        for (int axis = 0; axis < start.length; axis++) {
            position += start[axis] * from.strides()[axis];
        }
        long[] first = to.indexAt(position);
        long[] reached = first.clone();
        List<Dim> split = new ArrayList<>();
        for (Dim flat : flattened(from)) {
            if (flat.step == 0) {
                split.add(flat);
                continue;
            }
            // A dim that runs past the end of its axis goes on in whole turns of the next one out.
            long done = 1;
            while (done < flat.extent) {
                int axis = to.axisOf(flat.step * done);
                long length = to.shape()[axis];
                long step = flat.step * done / to.strides()[axis];
                long left = flat.extent / done;
                long extent = Math.min(left, ceilDiv(length, step));
                reached[axis] += step * (extent - 1);
                if (step * to.strides()[axis] != flat.step * done
                        || reached[axis] >= length
                        || left % extent != 0
                        || (extent < left && length % step != 0)) {
                    return Optional.empty();
                }
                split.add(new Dim(extent, axis, step, flat.targetStride * done, flat.entryStride * done));
                done *= extent;
            }
        }
        return Optional.of(new Demand(first, split.toArray(new Dim[0]), targetOffset, firstEntry, steps, fill));
    }

    /** The fewest dims along the value's elements in row-major order, innermost first. */
    private List<Dim> flattened(Layout dense) {
        List<Dim> flat = new ArrayList<>(dims.length);
        for (Dim dim : dims) {
            long step = dim.step == 0 ? 0 : dim.step * dense.strides()[dim.axis];
            int at = 0;
            while (at < flat.size() && flat.get(at).step < step) {
                at++;
            }
            flat.add(at, new Dim(dim.extent, step == 0 ? -1 : 0, step, dim.targetStride, dim.entryStride));
        }
        for (int i = flat.size() - 1; i > 0; i--) {
            Dim inner = flat.get(i - 1);
            Dim outer = flat.get(i);
            if (outer.step == inner.step * inner.extent
                    && outer.targetStride == inner.targetStride * inner.extent
                    && outer.entryStride == inner.entryStride * inner.extent) {
                flat.remove(i);
                flat.set(
                        i - 1,
                        new Dim(
                                inner.extent * outer.extent,
                                inner.axis,
                                inner.step,
                                inner.targetStride,
                                inner.entryStride));
            }
        }
        return flat;
    }

    /** Adds the region that reads the value from an operand. {@code origin} is the target's first element. */
    public void addCopy(MoveBuilder move, int source, int target, long origin) {
        move.copy(source, target).then(steps).at(targetOffset - origin).fromEntry(firstEntry);
        for (int axis = 0; axis < start.length; axis++) {
            move.skip(axis, start[axis]);
        }
        for (Dim dim : dims) {
            move.along(dim.axis, dim.step, dim.extent, dim.targetStride, dim.entryStride);
        }
        move.add();
    }

    /** Adds the region that writes one constant, which is in the target's type. */
    public void addFill(MoveBuilder move, Fill constant, int target, long origin) {
        move.fill(constant, target).at(targetOffset - origin);
        for (Dim dim : dims) {
            move.filling(dim.extent, dim.targetStride);
        }
        move.add();
    }

    /** Adds the region that copies each element from a vector that has one for each entry. */
    public void addLookUp(MoveBuilder move, int table, int target, long origin) {
        move.copy(table, target).at(targetOffset - origin).skip(0, firstEntry);
        for (Dim dim : dims) {
            move.along(0, dim.entryStride, dim.extent, dim.targetStride);
        }
        move.add();
    }
}
