package dev.tilework.internal.move;

/** One loop of a strided move: its extent, and its strides in the source, in the target and among a scale's entries. */
public record Dim(long extent, long source, long target, long entry) {
    public static final Dim ONE = new Dim(1, 0, 0, 0);

    /** For a copy, which has no scale and so no entry stride. */
    public Dim(long extent, long source, long target) {
        this(extent, source, target, 0);
    }

    public Dim withExtent(long other) {
        return new Dim(other, source, target, entry);
    }

    /** The loop that visits every {@code count}-th index of this one. */
    public Dim every(long count) {
        return new Dim(Math.ceilDiv(extent, count), count * source, count * target, count * entry);
    }

    /** The longer of its strides in memory, whatever their signs. */
    public long longestStride() {
        return Math.max(Math.abs(source), Math.abs(target));
    }
}
