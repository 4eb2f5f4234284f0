package dev.tilework.internal.move;

import static java.lang.Math.ceilDiv;
import static java.lang.Math.floorDiv;

import dev.tilework.internal.layout.Layout;
import dev.tilework.internal.layout.Shapes;
import dev.tilework.internal.number.ElementType;

/** The integers that choose a view's elements, as the user gave them. Positions in memory count from the first. */
public record Indices(ElementType type, Layout layout) {
    /** How an error names the index that lies at a position in memory: by its place in the user's tensor. */
    String placeOf(long position) {
        long[] index = new long[layout.rank()];
        find(layout.axesInMemoryOrder(), 0, position, index);
        return index.length == 1 ? Long.toString(index[0]) : Shapes.text(index);
    }

    /**
     * Finds an index that lies at offset {@code rest}. It backtracks, since with overlapping windows the first choice on an
     * axis may leave a remainder that the later axes cannot reach.
     */
    private boolean find(int[] axes, int next, long rest, long[] index) {
        if (next == axes.length) {
            return rest == 0;
        }
        long reach = 0;
        for (int later = next + 1; later < axes.length; later++) {
            reach += Math.abs(layout.strides()[axes[later]]) * (layout.shape()[axes[later]] - 1);
        }
        int axis = axes[next];
        long stride = layout.strides()[axis];
        long ahead = stride < 0 ? -rest : rest;
        long last = Math.min(floorDiv(ahead + reach, Math.abs(stride)), layout.shape()[axis] - 1);
        for (index[axis] = Math.max(ceilDiv(ahead - reach, Math.abs(stride)), 0); index[axis] <= last; index[axis]++) {
            if (find(axes, next + 1, rest - index[axis] * stride, index)) {
                return true;
            }
        }
        return false;
    }

    String text(long value) {
        return type.isExactInLong() ? Long.toString(value) : Long.toUnsignedString(value);
    }

    @Override
    public boolean equals(Object other) {
        return other instanceof Indices indices && type.equals(indices.type) && layout.walksLike(indices.layout);
    }

    @Override
    public int hashCode() {
        return type.hashCode();
    }
}
