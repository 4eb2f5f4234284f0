package dev.tilework.internal.layout;

import static java.lang.Math.ceilDiv;

import java.math.BigInteger;
import java.util.Arrays;
import java.util.Optional;

/** Where a tensor's elements lie in its storage, counted in elements. The arrays are never changed. If a dim is open, only the shape means anything. */
public final class Layout {
    /** What {@link #strideOver} gives for dims that no single stride walks. */
    public static final long IRREGULAR = Long.MIN_VALUE;

    private final long[] shape;
    private final long[] strides;
    private final long offset;
    private final long count;
    private final boolean dense;

    public Layout(long[] shape, long[] strides, long offset) {
        this.shape = shape;
        this.strides = strides;
        this.count = Shapes.product(shape, 0, shape.length);
        this.offset = count == 0 ? 0 : offset;
        this.dense = count <= 0 || isDenseFrom(0);
    }

    public static Layout dense(long[] shape) {
        return dense(shape, 0);
    }

    public static Layout dense(long[] shape, long offset) {
        long[] strides = new long[shape.length];
        long stride = 1;
        for (int i = shape.length - 1; i >= 0; i--) {
            strides[i] = stride;
            stride *= Math.max(shape[i], 1);
        }
        return new Layout(shape, strides, offset);
    }

    /** A layout in which each element's position is its index along {@code axis}. */
    public static Layout counting(long[] shape, int axis) {
        return new Layout(shape, Shapes.with(new long[shape.length], axis, 1), 0);
    }

    public long[] shape() {
        return shape;
    }

    public long[] strides() {
        return strides;
    }

    public long offset() {
        return offset;
    }

    public long count() {
        return count;
    }

    public int rank() {
        return shape.length;
    }

    public boolean isDense() {
        return dense;
    }

    /** Whether the dims from {@code axis} on form one contiguous run. */
    public boolean isDenseFrom(int axis) {
        return denseFrom() <= axis;
    }

    /** Elements in each contiguous run, in row-major order. */
    public long run() {
        return Shapes.product(shape, denseFrom(), shape.length);
    }

    private int denseFrom() {
        int axis = shape.length;
        long run = 1;
        while (axis > 0 && (shape[axis - 1] == 1 || strides[axis - 1] == run)) {
            run *= shape[--axis];
        }
        return axis;
    }

    /** The one stride that walks the dims in [from, to), {@code ifSingle} if they hold one element, or IRREGULAR. */
    public long strideOver(int from, int to, long ifSingle) {
        long stride = ifSingle;
        long covered = 1;
        for (int i = to - 1; i >= from; i--) {
            if (shape[i] == 1) {
                continue;
            }
            if (covered == 1) {
                stride = strides[i];
            } else if (strides[i] != stride * covered) {
                return IRREGULAR;
            }
            covered *= shape[i];
        }
        return stride;
    }

    /** Refuses a view of packed elements that does not consist of whole bytes. */
    public void requireWholeBytes(String op, int bits) {
        if (bits < 8 && count > 0) {
            long positions = offset | run();
            for (int i = denseFrom() - 1; i >= 0; i--) {
                positions |= shape[i] > 1 ? strides[i] : 0;
            }
            Shapes.bytes(op, positions & 1, bits);
        }
    }

    /** {@code length} indices of an axis from {@code from} on, unchecked. */
    public Layout narrow(int axis, long from, long length) {
        return new Layout(Shapes.with(shape, axis, length), strides, offset + from * strides[axis]);
    }

    /** One index of an axis, which disappears; unchecked. */
    public Layout select(int axis, long index) {
        return new Layout(Shapes.removed(shape, axis), Shapes.removed(strides, axis), offset + index * strides[axis]);
    }

    public Layout flip(int axis) {
        int at = Shapes.axis("flip", axis, rank(), shape);
        return new Layout(shape, Shapes.with(strides, at, -strides[at]), offset + (shape[at] - 1) * strides[at]);
    }

    /** As {@link #select}, but it checks the axis and the index, and counts negative ones from the end. */
    public Layout selectChecked(int axis, long index) {
        int at = Shapes.axis("select", axis, rank(), shape);
        if (shape[at] != Shapes.OPEN && (index < -shape[at] || index >= shape[at])) {
            throw new IllegalArgumentException(
                    "select: index " + index + " is out of range for axis " + at + " of shape " + Shapes.text(shape)
                            + (shape[at] == 0 ? ", which is empty" : "; use " + -shape[at] + " to " + (shape[at] - 1)));
        }
        return select(at, index < 0 ? index + shape[at] : index);
    }

    public Layout squeeze(int axis) {
        int at = Shapes.axis("squeeze", axis, rank(), shape);
        if (!Shapes.agree(shape[at], 1)) {
            throw new IllegalArgumentException(
                    "squeeze: axis " + at + " of shape " + Shapes.text(shape) + " has length " + shape[at] + ", not 1");
        }
        return select(at, 0);
    }

    public Layout unsqueeze(int axis) {
        int at = Shapes.axis("unsqueeze", axis, rank() + 1, shape);
        long[] longer = Shapes.inserted(shape, at, 1);
        Shapes.countResult("unsqueeze", longer);
        return new Layout(
                longer, Shapes.inserted(strides, at, at < rank() ? strides[at] * Math.max(shape[at], 1) : 1), offset);
    }

    /** The axes that reach more than one stored element, from the longest stride to the shortest. */
    public int[] axesInMemoryOrder() {
        int[] axes = new int[rank()];
        int found = 0;
        for (int axis = 0; axis < rank(); axis++) {
            if (shape[axis] > 1 && strides[axis] != 0) {
                int at = found++;
                for (; at > 0 && Math.abs(strides[axes[at - 1]]) < Math.abs(strides[axis]); at--) {
                    axes[at] = axes[at - 1];
                }
                axes[at] = axis;
            }
        }
        return Arrays.copyOf(axes, found);
    }

    public Layout slice(int axis, long from, long to, long step) {
        int at = Shapes.axis("slice", axis, rank(), shape);
        if (step == 0) {
            throw new IllegalArgumentException("slice: the step must not be 0");
        }
        if (shape[at] == Shapes.OPEN) {
            // Two indices that count from the same end are as far apart on an axis of any length.
            return narrow(at, 0, (from < 0) == (to < 0) ? Math.max(ceilDiv(to - from, step), 0) : Shapes.OPEN);
        }
        long start = sliceIndex(at, from, step);
        long length = Math.max(ceilDiv(sliceIndex(at, to, step) - start, step), 0);
        long stride = length > 1 ? strides[at] * step : strides[at];
        return new Layout(
                Shapes.with(shape, at, length), Shapes.with(strides, at, stride), offset + start * strides[at]);
    }

    /** A backward slice ends one before index 0, where a forward one ends one after the last. */
    private long sliceIndex(int axis, long index, long step) {
        long resolved = index < 0 ? index + shape[axis] : index;
        long least = step > 0 ? 0 : -1;
        if (resolved < least || resolved > least + shape[axis]) {
            throw new IllegalArgumentException("slice: index " + index + " is out of range for axis " + axis
                    + " of shape " + Shapes.text(shape) + "; use " + (least - shape[axis]) + " to "
                    + (least + shape[axis]));
        }
        return resolved;
    }

    public Layout permute(int[] axes) {
        long[] newShape = new long[axes.length];
        long[] newStrides = new long[axes.length];
        long seen = 0;
        for (int i = 0; i < axes.length; i++) {
            int axis = Shapes.axis("permute", axes[i], rank(), shape);
            seen |= 1L << axis;
            newShape[i] = shape[axis];
            newStrides[i] = strides[axis];
        }
        if (axes.length != rank() || Long.bitCount(seen) != rank()) {
            throw new IllegalArgumentException("permute: " + Arrays.toString(axes) + " must name each axis of shape "
                    + Shapes.text(shape) + " once");
        }
        return new Layout(newShape, newStrides, offset);
    }

    public Layout broadcastTo(long[] target) {
        long[] newStrides = new long[target.length];
        int added = target.length - rank();
        if (count == Shapes.OPEN) {
            Shapes.countResult("broadcastTo", target);
        } else {
            Shapes.count("broadcastTo", target);
        }
        for (int i = 0; i < rank(); i++) {
            if (added < 0 || (shape[i] != 1 && shape[i] != Shapes.OPEN && shape[i] != target[added + i])) {
                throw new IllegalArgumentException(
                        "broadcastTo: shape " + Shapes.text(shape) + " does not broadcast to " + Shapes.text(target)
                                + "; counting from the last, each dim must match or be 1");
            }
            newStrides[added + i] = shape[i] == target[added + i] ? strides[i] : 0;
        }
        return new Layout(target, newStrides, offset);
    }

    /** The middle of each axis, where -1 keeps it whole. Half of an odd margin rounds to even. */
    public Layout centreCrop(long[] lengths) {
        if (lengths.length != rank()) {
            throw new IllegalArgumentException("centreCrop: " + Shapes.text(lengths)
                    + " needs an entry for each axis of shape " + Shapes.text(shape) + "; -1 keeps an axis whole");
        }
        Layout cropped = this;
        for (int axis = 0; axis < rank(); axis++) {
            if (lengths[axis] == -1) {
                continue;
            }
            if (lengths[axis] < 1 || (lengths[axis] > shape[axis] && shape[axis] != Shapes.OPEN)) {
                throw new IllegalArgumentException("centreCrop: cannot take " + lengths[axis] + " from axis " + axis
                        + " of shape " + Shapes.text(shape) + "; use -1, or 1 to " + shape[axis]
                        + (lengths[axis] > shape[axis] ? ", or resize or pad first" : ""));
            }
            long margin = shape[axis] - lengths[axis];
            cropped = cropped.narrow(axis, margin / 2 + (margin % 4 == 3 ? 1 : 0), lengths[axis]);
        }
        return cropped;
    }

    public Layout windows(int axis, long size, long step) {
        int at = Shapes.axis("windows", axis, rank(), shape);
        if (size < 1 || (size > shape[at] && shape[at] != Shapes.OPEN) || step < 1) {
            throw new IllegalArgumentException("windows: cannot take a size of " + size + " at a step of " + step
                    + " from axis " + at + " of shape " + Shapes.text(shape)
                    + "; both must be positive, and the size at most " + shape[at]
                    + (size > shape[at] ? ", so pad first" : ""));
        }
        long windows = shape[at] == Shapes.OPEN ? Shapes.OPEN : (shape[at] - size) / step + 1;
        long[] lengths = Shapes.inserted(Shapes.with(shape, at, windows), rank(), size);
        Shapes.countResult("windows", lengths);
        long[] between = Shapes.with(strides, at, windows > 1 ? strides[at] * step : strides[at]);
        return new Layout(lengths, Shapes.inserted(between, rank(), strides[at]), offset);
    }

    /** A view of this vector with any shape. {@code first} and {@code steps} count the vector's indices, not positions in memory. */
    public Layout strided(long first, long[] lengths, long[] steps) {
        if (rank() != 1) {
            throw new IllegalArgumentException(
                    "strided: shape " + Shapes.text(shape) + " is not a vector; reshape(-1) first");
        }
        if (lengths.length != steps.length) {
            throw new IllegalArgumentException("strided: shape " + Shapes.text(lengths)
                    + " needs a stride for each axis, but they are " + Shapes.text(steps));
        }
        boolean empty = Shapes.count("strided", lengths) == 0;
        BigInteger lowest = BigInteger.valueOf(first);
        BigInteger highest = lowest;
        long[] scaled = new long[steps.length];
        for (int axis = 0; axis < steps.length && !empty; axis++) {
            BigInteger reach = BigInteger.valueOf(steps[axis]).multiply(BigInteger.valueOf(lengths[axis] - 1));
            lowest = lowest.add(reach.min(BigInteger.ZERO));
            highest = highest.add(reach.max(BigInteger.ZERO));
            scaled[axis] = lengths[axis] == 1 ? strides[0] : steps[axis] * strides[0];
        }
        long length = shape[0] == Shapes.OPEN ? Shapes.MAX_ELEMENTS : shape[0];
        if (lowest.signum() < 0 || highest.compareTo(BigInteger.valueOf(empty ? length : length - 1)) > 0) {
            throw new IllegalArgumentException("strided: shape " + Shapes.text(lengths) + " with strides "
                    + Shapes.text(steps) + " and offset " + first + " reaches indices " + lowest + " to " + highest
                    + ", but the vector has " + shape[0] + " elements");
        }
        return new Layout(lengths, scaled, offset + first * strides[0]);
    }

    /** The same elements under another shape of equal count, if strides can express that. */
    public Optional<Layout> reshape(long[] target) {
        if (dense) {
            return Optional.of(dense(target, offset));
        }
        long[] newStrides = new long[target.length];
        Arrays.fill(newStrides, 1);
        int old = rank();
        int next = target.length;
        for (long done = 1; done < count; ) {
            // Take dims from the end of both shapes until they cover the same elements.
            int oldEnd = old;
            int nextEnd = next;
            long oldCount = shape[--old];
            long newCount = 1;
            while (oldCount != newCount) {
                if (oldCount < newCount) {
                    oldCount *= shape[--old];
                } else {
                    newCount *= target[--next];
                }
            }
            long stride = strideOver(old, oldEnd, 1);
            if (stride == IRREGULAR) {
                return Optional.empty();
            }
            for (int i = nextEnd - 1; i >= next; i--) {
                newStrides[i] = stride;
                stride *= target[i];
            }
            done *= oldCount;
        }
        return Optional.of(new Layout(target, newStrides, offset));
    }

    /** The indices of the element at a position. The layout must be dense, with no offset. */
    public long[] indexAt(long position) {
        long[] index = new long[shape.length];
        long rest = position;
        for (int axis = 0; rest > 0; axis++) {
            index[axis] = rest / strides[axis];
            rest -= index[axis] * strides[axis];
        }
        return index;
    }

    /** The outermost axis whose stride fits in this distance. The layout must be dense. */
    public int axisOf(long distance) {
        int axis = 0;
        while (shape[axis] == 1 || strides[axis] > Math.abs(distance)) {
            axis++;
        }
        return axis;
    }

    /** The position of the lowest element. */
    public long lowest() {
        long position = offset;
        for (int i = 0; i < shape.length; i++) {
            position += Math.min(strides[i], 0) * (shape[i] - 1);
        }
        return position;
    }

    /** Whether both put each element at the same position. */
    public boolean liesLike(Layout other) {
        return offset == other.offset && walksLike(other);
    }

    /** Whether both put each element at the same distance from their first. */
    public boolean walksLike(Layout other) {
        if (!Arrays.equals(shape, other.shape)) {
            return false;
        }
        for (int i = 0; i < shape.length; i++) {
            if (shape[i] > 1 && strides[i] != other.strides[i]) {
                return false;
            }
        }
        return true;
    }
}
