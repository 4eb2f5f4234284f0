package dev.tilework.internal.gpu;

import java.util.List;

/** Adjacent columns of a concat's output whose tile fits one block. */
public record ColumnGroup(long column, int width, List<Segment> segments, int loadSlots, int storeSlots) {
    /**
     * An input's part of the group.
     *
     * @param skipped bytes of the input's row that lie left of the group
     * @param column where the segment starts in the group
     * @param slotsPerRow vectors loaded for each row, or 0 if the tile's rows are loaded as one span
     */
    public record Segment(int input, long skipped, int column, int width, int firstSlot, int slotsPerRow) {}
}
