package dev.tilework.internal.cpu.walk;

import java.lang.foreign.MemorySegment;

/** One way of moving a plane of pieces, whose strides it was given when it was made. */
public interface Mover {
    /** {@code entry} is the scale's entry for the first piece. A mover that loops over one dim gets one row. */
    void move(
            Task task,
            MemorySegment source,
            long from,
            MemorySegment target,
            long to,
            long entry,
            long rows,
            long columns);

    default String name() {
        return getClass().getSimpleName();
    }
}
