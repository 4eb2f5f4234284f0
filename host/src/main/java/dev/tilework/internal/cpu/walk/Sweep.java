package dev.tilework.internal.cpu.walk;

import java.util.stream.Stream;

/**
 * A part of a move that threads can share. It measures its work in cost, and does any range of it: ranges that adjoin write
 * each byte once.
 */
public interface Sweep {
    /** Bytes of the target, from its first element. */
    record Stretch(long offset, long bytes) {}

    /** The bytes of a plain copy that would take about as long. */
    long cost();

    void run(Task task, long from, long to);

    /** What {@link #run} writes, for pictures of targets whose elements are whole bytes. */
    Stream<Stretch> written(long from, long to);

    /** The names of the loops that it uses. */
    Stream<String> routines();
}
