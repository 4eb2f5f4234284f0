package dev.tilework.internal.gpu.concat;

import java.util.List;

/**
 * Adjacent columns of a concat's output whose tile a block holds at once.
 *
 * @param items the vectors that a tile loads
 * @param stagedBytes where the staged inputs end in shared memory
 * @param pitch the bytes from row to row in the output tile
 */
public record ColumnGroup(long column, int width, List<Segment> segments, int items, int stagedBytes, int pitch) {
    /** The kernels hold a segment's number in a byte, and give each segment a thread. */
    static final int MAX_SEGMENTS = 256;

    /**
     * An input's part of the group.
     *
     * @param skipped bytes of the input's row that lie left of the group
     * @param column where the segment starts in the group
     * @param place where it is staged
     * @param itemsPerRow vectors loaded for each row, or 0 if the tile's rows are loaded as one span
     */
    public record Segment(int input, long skipped, int column, int width, int firstItem, int place, int itemsPerRow) {}
}
