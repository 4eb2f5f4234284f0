package dev.tilework.internal.plan;

import static java.lang.Math.ceilDiv;

import dev.tilework.internal.layout.Shapes;
import dev.tilework.internal.number.Fill;
import java.util.List;

/**
 * Runs that are contiguous on both sides, at the points of a grid. Dims are ordered by falling target stride, and every
 * target stride is positive.
 *
 * @param source the operand to read, or {@link #NO_SOURCE} to write the fill
 */
public record Box(
        int source,
        int target,
        long sourceOffset,
        long targetOffset,
        long run,
        long[] extents,
        long[] sourceStrides,
        long[] targetStrides,
        Fill fill) {

    public static final int NO_SOURCE = -1;
    static final long[] NO_DIMS = {};

    static Box matrix(int source, int target, long targetOffset, long width, long rows, long from, long to) {
        if (rows == 1 || (from == width && to == width)) {
            return new Box(source, target, 0, targetOffset, width * rows, NO_DIMS, NO_DIMS, NO_DIMS, Fill.ZERO);
        }
        return new Box(
                source,
                target,
                0,
                targetOffset,
                width,
                new long[] {rows},
                new long[] {from},
                new long[] {to},
                Fill.ZERO);
    }

    public boolean isFill() {
        return source == NO_SOURCE;
    }

    public int rank() {
        return extents.length;
    }

    public long runs() {
        return Shapes.product(extents, 0, rank());
    }

    public long size() {
        return run * runs();
    }

    /** The source offset of a run, numbered in row-major order over the first {@code dims} dims. */
    public long sourceAt(long index, int dims) {
        return sourceOffset + walk(index, dims, sourceStrides);
    }

    public long targetAt(long index, int dims) {
        return targetOffset + walk(index, dims, targetStrides);
    }

    private long walk(long index, int dims, long[] strides) {
        long offset = 0;
        long rest = index;
        for (int dim = dims - 1; dim >= 0; dim--) {
            offset += rest % extents[dim] * strides[dim];
            rest /= extents[dim];
        }
        return offset;
    }

    /** The lowest source offset that the box reads. */
    public long sourceStart() {
        long start = sourceOffset;
        for (int dim = 0; dim < rank(); dim++) {
            start += Math.min(sourceStrides[dim], 0) * (extents[dim] - 1);
        }
        return start;
    }

    /** One past the highest source offset that the box reads. */
    public long sourceEnd() {
        long end = sourceOffset + run;
        for (int dim = 0; dim < rank(); dim++) {
            end += Math.max(sourceStrides[dim], 0) * (extents[dim] - 1);
        }
        return end;
    }

    /** The dim along which the source is contiguous while the target is so along the last, or -1. */
    public int transposedDim() {
        if (!isFill() && rank() >= 2 && targetStrides[rank() - 1] == run) {
            for (int dim = 0; dim < rank() - 1; dim++) {
                if (sourceStrides[dim] == run) {
                    return dim;
                }
            }
        }
        return -1;
    }

    /** Part of one dim; the dim numbered {@code rank()} is the run. */
    Box narrow(int dim, long from, long length) {
        boolean inRun = dim == rank();
        return new Box(
                source,
                target,
                sourceOffset + from * (inRun ? 1 : sourceStrides[dim]),
                targetOffset + from * (inRun ? 1 : targetStrides[dim]),
                inRun ? length : run,
                inRun ? extents : Shapes.with(extents, dim, length),
                sourceStrides,
                targetStrides,
                fill);
    }

    /** Adds this box in parts of about {@code limit}, cut along its outer dims. Runs are cut at multiples of 64. */
    void splitInto(List<Box> parts, long limit) {
        if (size() <= limit) {
            parts.add(this);
            return;
        }
        // A short transposed dim stays whole, or each part would read all of the source's cache lines.
        int keptWhole = transposedDim();
        int dim = 0;
        while (dim < rank() && (extents[dim] == 1 || (dim == keptWhole && extents[dim] * run <= 256))) {
            dim++;
        }
        long extent = dim == rank() ? run : extents[dim];
        long step = Math.max(extent / ceilDiv(size(), limit), 1);
        if (dim == rank() || dim == keptWhole) {
            long quantum = dim == rank() ? 64 : ceilDiv(128, run);
            step = ceilDiv(step, quantum) * quantum;
        }
        for (long from = 0; from < extent; from += step) {
            Box part = narrow(dim, from, Math.min(step, extent - from));
            if (dim == rank() || step >= extent) {
                parts.add(part);
            } else {
                part.splitInto(parts, limit);
            }
        }
    }
}
