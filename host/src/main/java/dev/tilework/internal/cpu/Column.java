package dev.tilework.internal.cpu;

import dev.tilework.internal.number.Fill;
import java.lang.foreign.MemorySegment;
import java.util.List;

/** A stretch of every output row, and where it comes from. */
sealed interface Column {
    /** The byte at which it starts in the output row. */
    long start();

    long width();

    /** Row {@code r} starts at {@code offset + r * stride} in the memory. */
    record Source(long start, long width, MemorySegment memory, long offset, long stride) implements Column {}

    record Filled(long start, long width, Fill fill) implements Column {}

    /** Adjacent narrow columns that a weave joins. */
    record Woven(long start, long width, List<Column> parts, Weave weave) implements Column {}
}
