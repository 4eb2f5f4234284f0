package dev.tilework.internal.cpu.loop;

import dev.tilework.internal.move.Dim;
import dev.tilework.internal.move.Region;
import java.lang.foreign.MemorySegment;
import java.util.Arrays;
import java.util.stream.LongStream;
import java.util.stream.Stream;

/**
 * A region as nested loops whose body moves one <i>piece</i>: a contiguous run for a copy or a fill, and one element
 * for a conversion. Positions and strides count bytes, or half bytes on a side whose elements have 4 bits.
 *
 * @param from the offset of the first piece in the source; {@code to} is the same in the target
 * @param entry the first piece's index into a scale's constants
 * @param piece the size of a piece in the target
 */
public record LoopNest(Region region, long from, long to, long entry, Dim[] dims, long piece) {
    /** The bytes of a plain copy that take about as long as converting one element. */
    public static final int CONVERSION_COST = 8;

    public static LoopNest of(Region region) {
        long in = region.isFill() ? 0 : size(region.sourceBits());
        long out = size(region.targetBits());
        Dim[] dims = new Dim[region.converts() ? region.innermost() + 1 : region.rank()];
        for (int dim = 0; dim < dims.length; dim++) {
            long source = in == 0 ? 0 : region.sourceStride(dim) * in;
            dims[dim] = new Dim(region.extent(dim), source, region.targetStride(dim) * out, region.entryStride(dim));
        }
        long piece = region.converts() ? out : region.run();
        return new LoopNest(
                region, region.sourceOffset() * in, region.targetOffset() * out, region.firstEntry(), dims, piece);
    }

    private static int size(int bits) {
        return Math.max(bits / 8, 1);
    }

    /** The size of a piece in the source. */
    public long sourcePiece() {
        return region.converts() ? size(region.sourceBits()) : piece;
    }

    public MemorySegment source(Task task) {
        return region.isFill() ? task.pattern(region.fill()) : task.memory(region.operand());
    }

    public MemorySegment target(Task task) {
        return task.memory(region.target());
    }

    /** Where an index of the outer dims lies in the memory of the source. */
    public long from(Task task, long[] index) {
        long at = region.isFill() ? 0 : from + task.offset(region.operand()) * (region.sourceBits() < 8 ? 2 : 1);
        for (int dim = 0; dim < index.length; dim++) {
            at += index[dim] * dims[dim].source();
        }
        return at;
    }

    public long to(Task task, long[] index) {
        long at = to + task.offset(region.target()) * (region.targetBits() < 8 ? 2 : 1);
        for (int dim = 0; dim < index.length; dim++) {
            at += index[dim] * dims[dim].target();
        }
        return at;
    }

    public long entry(long[] index) {
        long at = entry;
        for (int dim = 0; dim < index.length; dim++) {
            at += index[dim] * dims[dim].entry();
        }
        return at;
    }

    /** Unravels a flat index into the indices of dims {@code firstDim} to {@code endDim - 1}. */
    public void place(long[] index, int firstDim, int endDim, long number) {
        for (int dim = endDim - 1; dim >= firstDim; dim--) {
            long above = dim == firstDim ? 0 : number / dims[dim].extent();
            index[dim] = number - above * dims[dim].extent();
            number = above;
        }
    }

    public int last() {
        return dims.length - 1;
    }

    public Dim dim(int index) {
        return index < 0 ? Dim.ONE : dims[index];
    }

    /** The size written for one index of a dim, or by the whole nest if the dim is -1. */
    public long sizeUnder(int dim) {
        long size = piece;
        for (int i = dim + 1; i < dims.length; i++) {
            size *= dims[i].extent();
        }
        return size;
    }

    /** The bytes of a plain copy that would take about as long. */
    public long cost() {
        return region.converts() ? sizeUnder(-1) / piece * CONVERSION_COST : sizeUnder(-1);
    }

    /**
     * The dim with the smallest nonzero source stride, or -1 if that is the last dim. Any other dim means a transpose.
     */
    public int closerInSource() {
        int closest = last();
        for (int dim = 0; dim < last(); dim++) {
            long distance = Math.abs(dims[dim].source());
            closest = distance != 0 && distance < Math.abs(dims[closest].source()) ? dim : closest;
        }
        return closest == last() ? -1 : closest;
    }

    public LoopNest with(Dim[] others, long size) {
        return new LoopNest(region, from, to, entry, others, size);
    }

    /** The same loops, with one moved inwards to a later place. */
    public LoopNest moved(int dim, int place) {
        Dim[] order = dims.clone();
        System.arraycopy(dims, dim + 1, order, dim, place - dim);
        order[place] = dims[dim];
        return with(order, piece);
    }

    /** The same loops, with one more inside them all. */
    public LoopNest around(Dim inner) {
        Dim[] more = Arrays.copyOf(dims, dims.length + 1);
        more[dims.length] = inner;
        return with(more, piece);
    }

    /** The same loops, with one dim cut to a range of its indices. */
    public LoopNest narrowed(int index, long first, long count) {
        Dim dim = dims[index];
        Dim[] fewer = dims.clone();
        fewer[index] = dim.withExtent(count);
        long start = from + first * dim.source();
        return new LoopNest(region, start, to + first * dim.target(), entry + first * dim.entry(), fewer, piece);
    }

    /** The outer loops, around a piece as large as all of the last dim. */
    public LoopNest aroundLastDim() {
        return with(Arrays.copyOf(dims, last()), sizeUnder(last() - 1));
    }

    /** For a conversion with a contiguous last dim, the nest whose piece is that whole dim, as a copy's would be. */
    public LoopNest ofRuns() {
        boolean inRuns = region.converts()
                && dims.length > 1
                && dim(last()).source() == sourcePiece()
                && dim(last()).target() == piece;
        return inRuns ? aroundLastDim() : this;
    }

    /** What some pieces write, counted in the order of the loops. */
    public Stream<ParallelLoop.Stretch> written(long first, long end) {
        return LongStream.range(first, end).mapToObj(index -> {
            long offset = to;
            long rest = index;
            for (int dim = last(); dim >= 0; rest /= dims[dim--].extent()) {
                offset += rest % dims[dim].extent() * dims[dim].target();
            }
            return new ParallelLoop.Stretch(offset, piece);
        });
    }
}
