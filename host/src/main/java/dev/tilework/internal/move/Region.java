package dev.tilework.internal.move;

import static java.lang.Math.ceilDiv;

import dev.tilework.internal.layout.Layout;
import dev.tilework.internal.layout.Shapes;
import java.util.ArrayList;
import java.util.List;

/**
 * Runs that are contiguous on both sides, at the points of a grid. Dims are ordered by falling target stride, and every
 * target stride is positive, except in a {@link Source.Resampled} region. Offsets count from an operand's first byte.
 *
 * <p>A region with steps counts elements, since its two sides may differ in size. One that copies or fills has no use for a
 * dtype, so its elements are bytes.
 *
 * @param steps each takes the type that the one before it gives
 * @param firstEntry which of a scale's entries the first run takes; {@code entryStrides} give the others'
 */
public record Region(
        Source source,
        List<Step> steps,
        int target,
        long sourceOffset,
        long targetOffset,
        long firstEntry,
        long run,
        long[] extents,
        long[] sourceStrides,
        long[] targetStrides,
        long[] entryStrides) {
    public boolean isFill() {
        return switch (source) {
            case Source.Strided _, Source.Resampled _, Source.Indexed _ -> false;
            case Source.Filled _ -> true;
        };
    }

    /** True for a plain copy: a strided source with no steps. */
    public boolean isCopy() {
        return switch (source) {
            case Source.Strided _ -> steps.isEmpty();
            case Source.Filled _, Source.Resampled _, Source.Indexed _ -> false;
        };
    }

    /** Whether strides alone say what it reads, as they do for a fill too. */
    public boolean isStrided() {
        return source instanceof Source.Strided || isFill();
    }

    /** Whether it computes its values, and so counts elements. */
    public boolean converts() {
        return !isCopy() && !isFill();
    }

    /** The operand that it reads, or -1 for a fill. */
    public int operand() {
        return switch (source) {
            case Source.Strided strided -> strided.operand();
            case Source.Resampled resampled -> resampled.operand();
            case Source.Indexed indexed -> indexed.operand();
            case Source.Filled _ -> -1;
        };
    }

    public Source.Filled fill() {
        return (Source.Filled) source;
    }

    /** The steps before a gap's value replaces the missing elements. For a source that is not indexed, these are all the steps. */
    public List<Step> stepsBeforeGap() {
        return source instanceof Source.Indexed indexed ? steps.subList(0, indexed.gapAfter()) : steps;
    }

    /** The remaining steps, which a gap's value goes through too. */
    public List<Step> stepsAfterGap() {
        return steps.subList(stepsBeforeGap().size(), steps.size());
    }

    public int sourceBits() {
        return steps.isEmpty() ? unitBits() : steps.getFirst().from().bits();
    }

    public int targetBits() {
        return steps.isEmpty() ? unitBits() : steps.getLast().to().bits();
    }

    private int unitBits() {
        return switch (source) {
            case Source.Strided _, Source.Filled _ -> Byte.SIZE;
            case Source.Resampled resampled -> resampled.picture().type().bits();
            case Source.Indexed indexed -> indexed.type().bits();
        };
    }

    public long sourceBytes(long elements) {
        return (elements * sourceBits()) >> 3;
    }

    public long targetBytes(long elements) {
        return (elements * targetBits()) >> 3;
    }

    /** The innermost dim that has more than one index. Here and in the next four methods, dim {@code rank()} is the run. */
    public int innermost() {
        return run > 1 || rank() == 0 ? rank() : rank() - 1;
    }

    public long extent(int dim) {
        return dim == rank() ? run : extents[dim];
    }

    public long sourceStride(int dim) {
        return dim == rank() ? 1 : sourceStrides[dim];
    }

    public long targetStride(int dim) {
        return dim == rank() ? 1 : targetStrides[dim];
    }

    public long entryStride(int dim) {
        return dim == rank() ? 0 : entryStrides[dim];
    }

    /** The dim whose neighbours lie closest in the source, if they lie closer than the innermost dim's; else -1. */
    public int closerInSource() {
        int closest = innermost();
        for (int dim = 0; dim < innermost(); dim++) {
            long distance = Math.abs(sourceStrides[dim]);
            closest = distance != 0 && distance < Math.abs(sourceStride(closest)) ? dim : closest;
        }
        return closest == innermost() ? -1 : closest;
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

    public long targetAt(long index, int dims) {
        return targetOffset + walk(index, dims, targetStrides);
    }

    /** The offset, by these strides, of a row-major index into the first {@code dims} dims. */
    public long walk(long index, int dims, long[] strides) {
        long offset = 0;
        long rest = index;
        for (int dim = dims - 1; dim >= 0; dim--) {
            offset += rest % extents[dim] * strides[dim];
            rest /= extents[dim];
        }
        return offset;
    }

    /** One past the last byte of the target that the region writes. */
    public long targetEnd() {
        long end = targetOffset + run;
        for (int dim = 0; dim < rank(); dim++) {
            end += targetStrides[dim] * (extents[dim] - 1);
        }
        return targetBytes(end);
    }

    /** The lowest source offset that the region reads. */
    public long sourceStart() {
        long start = sourceOffset;
        for (int dim = 0; dim < rank(); dim++) {
            start += Math.min(sourceStrides[dim], 0) * (extents[dim] - 1);
        }
        return start;
    }

    /** One past the highest source offset that the region reads. */
    public long sourceEnd() {
        long end = sourceOffset + run;
        for (int dim = 0; dim < rank(); dim++) {
            end += Math.max(sourceStrides[dim], 0) * (extents[dim] - 1);
        }
        return end;
    }

    /** For a copy or a fill, the largest power of two, up to {@code limit}, that divides its run, strides and addresses. */
    public int alignment(int[] phases, int limit) {
        long bits = limit | run | (phases[target] + targetOffset) | (isFill() ? 0 : phases[operand()] + sourceOffset);
        for (int dim = 0; dim < rank(); dim++) {
            bits |= targetStrides[dim] | (isFill() ? 0 : sourceStrides[dim]);
        }
        return (int) Long.lowestOneBit(bits);
    }

    /** This region with another source and target, and with its offsets moved on by the given numbers of bytes. */
    public Region between(Source from, long sourceBytes, int to, long targetBytes) {
        return new Region(
                from,
                steps,
                to,
                sourceBytes == 0 ? sourceOffset : sourceOffset + Byte.SIZE * sourceBytes / sourceBits(),
                targetBytes == 0 ? targetOffset : targetOffset + Byte.SIZE * targetBytes / targetBits(),
                firstEntry,
                run,
                extents,
                sourceStrides,
                targetStrides,
                entryStrides);
    }

    /**
     * Converts an offset or a stride to elements of {@code bits} bits. Copies and fills count bytes, and regions with steps
     * count elements already. The source must be strided or a fill.
     */
    public long inElements(long count, int bits) {
        return steps.isEmpty() ? (Byte.SIZE * count) >> Integer.numberOfTrailingZeros(bits) : count;
    }

    /** The dims, outermost first, converted by {@link #inElements}. A run of several elements is the last dim. */
    public List<Dim> dims(int bits) {
        List<Dim> dims = new ArrayList<>(rank() + 1);
        for (int dim = 0; dim < rank(); dim++) {
            dims.add(new Dim(
                    extents[dim],
                    inElements(sourceStrides[dim], bits),
                    inElements(targetStrides[dim], bits),
                    entryStrides[dim]));
        }
        if (inElements(run, bits) > 1) {
            dims.add(new Dim(inElements(run, bits), 1, 1));
        }
        return dims;
    }

    /** If this copies each element of a dense value once, their layout in a target that starts at {@code origin}. Otherwise null. */
    public Layout placeOf(View value, long origin) {
        int bits = value.spec().type().bits();
        Box box = isCopy() && inElements(size(), bits) == value.layout().count()
                ? Box.read(this, value.layout(), bits)
                : null;
        if (box == null || !box.isSolid()) {
            return null;
        }
        long[] strides = new long[value.layout().rank()];
        for (Box.AxisStep dim : box.dims()) {
            strides[dim.axis()] = dim.stride();
        }
        return new Layout(value.layout().shape(), strides, origin + box.offset());
    }

    /** Part of one dim. The source must not be indexed. */
    public Region narrow(int dim, long from, long length) {
        return new Region(
                source,
                steps,
                target,
                sourceOffset + from * sourceStride(dim),
                targetOffset + from * targetStride(dim),
                firstEntry + from * entryStride(dim),
                dim == rank() ? length : run,
                dim == rank() ? extents : Shapes.with(extents, dim, length),
                sourceStrides,
                targetStrides,
                entryStrides);
    }

    /** Adds this region in parts of about {@code limit} elements, cut along its outer dims. Runs are cut at multiples of 64. */
    public void splitInto(List<Region> parts, long limit) {
        if (size() <= limit) {
            parts.add(this);
            return;
        }
        // A short transposed dim stays whole, or each part would read all of the source's cache lines.
        int keptWhole = closerInSource();
        int dim = 0;
        while (dim < rank() && (extents[dim] == 1 || (dim == keptWhole && extents[dim] * run <= 256))) {
            dim++;
        }
        // With no run to cut, the short dim is all that is left.
        dim = dim == rank() && run == 1 ? keptWhole : dim;
        long extent = extent(dim);
        long step = Math.max(extent / ceilDiv(size(), limit), 1);
        if (targetStride(dim) == 1 || dim == keptWhole) {
            long quantum = targetStride(dim) == 1 ? 64 : ceilDiv(128, run);
            step = ceilDiv(step, quantum) * quantum;
        }
        for (long from = 0; from < extent; from += step) {
            Region part = narrow(dim, from, Math.min(step, extent - from));
            if (targetStride(dim) == 1 || step >= extent) {
                parts.add(part);
            } else {
                part.splitInto(parts, limit);
            }
        }
    }
}
