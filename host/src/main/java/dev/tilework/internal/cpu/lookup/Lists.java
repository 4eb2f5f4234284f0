package dev.tilework.internal.cpu.lookup;

import dev.tilework.internal.cpu.jit.Copier;
import dev.tilework.internal.cpu.loop.Task;
import dev.tilework.internal.number.Fill;
import java.lang.foreign.MemorySegment;

/** A thread's lists for one tile of rows. */
final class Lists {
    static final int ROWS = 1024;

    /** Source offsets for fills, which all read from the start of their pattern. It is never written. */
    static final long[] ZEROS = new long[2 * ROWS];

    final long[] indices = new long[ROWS];
    final long[] ends = new long[ROWS];

    final long[] bits = new long[ROWS + 1];
    final MemorySegment bitMemory = MemorySegment.ofArray(bits);

    /** The rows whose bit is 0. */
    final int[] nulls = new int[ROWS];

    // Twice the rows, since a padded item may have padding on both sides.
    final long[] from = new long[2 * ROWS];
    final long[] to = new long[2 * ROWS];
    final long[] lengths = new long[2 * ROWS];
    final long[] staged = new long[2 * ROWS];

    /** Scratch memory, as long as a fill's pattern. */
    final MemorySegment spare = MemorySegment.ofArray(new long[Copier.PATTERN_BYTES / Long.BYTES]);

    private final long[] pattern = new long[Copier.PATTERN_BYTES / Long.BYTES];
    private final MemorySegment patternMemory = MemorySegment.ofArray(pattern);

    /**
     * At least so many bytes of a fill, valid until the next call. Each column may have its own fill, which would
     * thrash the task's small cache of whole patterns.
     */
    MemorySegment pattern(Fill fill, long bytes) {
        for (int i = 0; (long) i * Long.BYTES < bytes; i += 2) {
            pattern[i] = fill.low();
            pattern[i + 1] = fill.high();
        }
        return patternMemory;
    }

    static Lists of(Task task) {
        return task.scratch().kept(Lists.class, Lists::new);
    }
}
