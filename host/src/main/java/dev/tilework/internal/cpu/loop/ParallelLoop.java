package dev.tilework.internal.cpu.loop;

import java.util.stream.Stream;

/**
 * A part of a move or a reduction that threads can share. Its work is numbered from 0 to {@link #cost}, and a thread
 * may run any range of that. Ranges that cover the whole write each byte exactly once.
 */
public interface ParallelLoop {
    /** A range of the target's bytes. The offset counts from its first element. */
    record Stretch(long offset, long bytes) {}

    /** The bytes of a plain copy that would take about as long. */
    long cost();

    void run(Task task, long from, long to);

    /** Adds the calls that would run all of it. It writes nothing. */
    default void record(Task task, Recording recording) {
        recording.add(() -> run(task, 0, cost()));
    }

    /** What {@link #run} writes, for the picture of a join, a pad or ndtri whose elements are whole bytes. */
    default Stream<Stretch> written(long from, long to) {
        throw new IllegalArgumentException(routines().toList() + " has no picture of its tiles");
    }

    /** The names of the loops that it uses. */
    Stream<String> routines();
}
