package dev.tilework.internal.cpu.walk;

import dev.tilework.internal.move.Region;
import java.util.Arrays;

/**
 * A region as nested loops around a piece. A copy's piece is its run, and a conversion's is one element. Positions and strides
 * count bytes, or half bytes on a side whose elements have 4 bits.
 *
 * @param piece the size of a piece in the target
 */
public record Nest(Region region, Dim[] dims, long piece) {
    public static Nest of(Region region) {
        boolean converts = region.converts();
        Dim[] dims = new Dim[converts ? region.innermost() + 1 : region.rank()];
        for (int dim = 0; dim < dims.length; dim++) {
            dims[dim] = new Dim(
                    region.extent(dim),
                    region.isFill() ? 0 : region.sourceStride(dim) * size(region.sourceBits()),
                    region.targetStride(dim) * size(region.targetBits()),
                    region.entryStride(dim));
        }
        return new Nest(region, dims, converts ? size(region.targetBits()) : region.run());
    }

    private static int size(int bits) {
        return Math.max(bits / 8, 1);
    }

    /** Whether a long holds a whole number of pieces. */
    public boolean hasWordPieces() {
        return Long.BYTES % piece == 0;
    }

    /** The size of a piece in the source. */
    public long sourcePiece() {
        return region.converts() ? size(region.sourceBits()) : piece;
    }

    /** Where the region starts in the memory of its source. */
    public long sourceStart(Task task) {
        return region.isFill()
                ? 0
                : position(task.offset(region.operand()), region.sourceOffset(), region.sourceBits());
    }

    public long targetStart(Task task) {
        return position(task.offset(region.target()), region.targetOffset(), region.targetBits());
    }

    /** Where the region starts, from the target's first element. */
    public long targetOffset() {
        return position(0, region.targetOffset(), region.targetBits());
    }

    private static long position(long bytes, long elements, int bits) {
        return bits < 8 ? 2 * bytes + elements : bytes + elements * (bits >> 3);
    }

    public int last() {
        return dims.length - 1;
    }

    public Dim dim(int index) {
        return index < 0 ? Dim.ONE : dims[index];
    }

    /** What is written under one index of a dim; for -1, by the whole nest. */
    public long sizeUnder(int dim) {
        long size = piece;
        for (int i = dim + 1; i < dims.length; i++) {
            size *= dims[i].extent();
        }
        return size;
    }

    /** The distance from the first position that it writes to the end of the last. */
    public long span() {
        long span = piece;
        for (Dim dim : dims) {
            span += (dim.extent() - 1) * dim.target();
        }
        return span;
    }

    /** The dim whose neighbours lie closest in the source, if that is not the last; else -1. */
    public int closerInSource() {
        int closest = last();
        for (int dim = 0; dim < last(); dim++) {
            long distance = Math.abs(dims[dim].source());
            closest = distance != 0 && distance < Math.abs(dims[closest].source()) ? dim : closest;
        }
        return closest == last() ? -1 : closest;
    }

    /** The same loops, with one moved inwards to a later place. */
    public Nest moved(int dim, int place) {
        Dim[] order = dims.clone();
        System.arraycopy(dims, dim + 1, order, dim, place - dim);
        order[place] = dims[dim];
        return new Nest(region, order, piece);
    }

    /** The same loops, with a new one inside them all. */
    public Nest around(Dim inner) {
        Dim[] more = Arrays.copyOf(dims, dims.length + 1);
        more[dims.length] = inner;
        return new Nest(region, more, piece);
    }

    /** With a conversion's runs as the pieces, as a copy has them. */
    Nest ofRuns() {
        boolean inRuns = region.converts()
                && dims.length > 1
                && dim(last()).source() == sourcePiece()
                && dim(last()).target() == piece;
        return inRuns ? aroundLastDim() : this;
    }

    /** The outer loops, around a piece that is all of the last dim. That dim must be contiguous in the target. */
    public Nest aroundLastDim() {
        return new Nest(region, Arrays.copyOf(dims, last()), sizeUnder(last() - 1));
    }
}
