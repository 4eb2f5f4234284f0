package dev.tilework.internal.gpu.sheet;

/** One dim of a region. Its strides count bytes of the source and of the target, and entries of a scale. */
public record Loop(long extent, long source, long target, long entry) {
    static final Loop ONCE = new Loop(1, 0, 0, 0);

    /** Every so many indices of this loop. */
    Loop every(long count) {
        return new Loop(Math.ceilDiv(extent, count), count * source, count * target, count * entry);
    }

    Loop first(long count) {
        return new Loop(count, source, target, entry);
    }

    long longestStride() {
        return Math.max(Math.abs(source), target);
    }
}
