package dev.tilework.internal.cpu.loop;

import java.util.stream.Stream;

/**
 * A part of a move that threads can share. It measures its work in cost, and does any range of it: ranges that adjoin write
 * each byte once.
 */
public interface ParallelLoop {
    /** Bytes of the target, from its first element. */
    record Stretch(long offset, long bytes) {}

    /** The bytes of a plain copy that would take about as long. */
    long cost();

    void run(Task task, long from, long to);

    /** What {@link #run} writes, for the picture of a join, a pad or ndtri whose elements are whole bytes. */
    default Stream<Stretch> written(long from, long to) {
        throw new IllegalArgumentException(routines().toList() + " has no picture of its tiles");
    }

    /** The names of the loops that it uses. */
    Stream<String> routines();
}
