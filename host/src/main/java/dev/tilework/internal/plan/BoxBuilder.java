package dev.tilework.internal.plan;

import dev.tilework.internal.layout.Shapes;
import dev.tilework.internal.number.Fill;
import java.util.Arrays;
import java.util.List;

/** Collects a box's dims in elements, then orders and merges them and converts to bytes. */
public final class BoxBuilder {
    private final int source;
    private final int target;
    private final Fill fill;
    private long sourceOffset;
    private long targetOffset;
    private long[] dims = new long[3 * 3];
    private int rank;
    private boolean empty;

    private BoxBuilder(int source, int target, Fill fill) {
        this.source = source;
        this.target = target;
        this.fill = fill;
    }

    public static BoxBuilder copying(int source, int target) {
        return new BoxBuilder(source, target, Fill.ZERO);
    }

    public static BoxBuilder filling(Fill fill, int target) {
        return new BoxBuilder(Box.NO_SOURCE, target, fill);
    }

    public BoxBuilder offset(long inSource, long inTarget) {
        sourceOffset += inSource;
        targetOffset += inTarget;
        return this;
    }

    /** Adds all dims of a shape. A fill passes the target's strides twice. */
    public BoxBuilder dims(long[] shape, long[] sourceStrides, long[] targetStrides) {
        for (int i = 0; i < shape.length; i++) {
            dim(shape[i], sourceStrides[i], targetStrides[i]);
        }
        return this;
    }

    public BoxBuilder dim(long extent, long sourceStride, long targetStride) {
        empty |= extent == 0;
        if (extent <= 1) {
            return this;
        }
        if (targetStride < 0) {
            offset(sourceStride * (extent - 1), targetStride * (extent - 1));
            return dim(extent, -sourceStride, -targetStride);
        }
        if (3 * rank == dims.length) {
            dims = Arrays.copyOf(dims, 2 * dims.length);
        }
        int at = rank++;
        for (; at > 0 && targetStride(at - 1) < targetStride; at--) {
            System.arraycopy(dims, 3 * (at - 1), dims, 3 * at, 3);
        }
        dims[3 * at] = extent;
        dims[3 * at + 1] = source == Box.NO_SOURCE ? targetStride : sourceStride;
        dims[3 * at + 2] = targetStride;
        return this;
    }

    /** Adds the box to the list unless it is empty. Elements have {@code bits} bits. */
    public void addTo(List<Box> boxes, String op, int bits) {
        if (empty) {
            return;
        }
        merge();
        long run = 1;
        if (rank > 0 && sourceStride(rank - 1) == 1 && targetStride(rank - 1) == 1) {
            run = extent(--rank);
        }
        long[] extents = rank == 0 ? Box.NO_DIMS : new long[rank];
        long[] sourceStrides = rank == 0 ? Box.NO_DIMS : new long[rank];
        long[] targetStrides = rank == 0 ? Box.NO_DIMS : new long[rank];
        for (int i = 0; i < rank; i++) {
            extents[i] = extent(i);
            sourceStrides[i] = Shapes.bytes(op, sourceStride(i), bits);
            targetStrides[i] = Shapes.bytes(op, targetStride(i), bits);
        }
        boxes.add(new Box(
                source,
                target,
                source == Box.NO_SOURCE ? 0 : Shapes.bytes(op, sourceOffset, bits),
                Shapes.bytes(op, targetOffset, bits),
                Shapes.bytes(op, run, bits),
                extents,
                sourceStrides,
                targetStrides,
                fill));
    }

    private void merge() {
        int kept = 0;
        for (int i = 0; i < rank; i++) {
            long extent = extent(i);
            if (kept > 0
                    && sourceStride(kept - 1) == sourceStride(i) * extent
                    && targetStride(kept - 1) == targetStride(i) * extent) {
                extent *= extent(--kept);
            }
            dims[3 * kept] = extent;
            dims[3 * kept + 1] = sourceStride(i);
            dims[3 * kept + 2] = targetStride(i);
            kept++;
        }
        rank = kept;
    }

    private long extent(int dim) {
        return dims[3 * dim];
    }

    private long sourceStride(int dim) {
        return dims[3 * dim + 1];
    }

    private long targetStride(int dim) {
        return dims[3 * dim + 2];
    }
}
