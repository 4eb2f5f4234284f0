package dev.tilework.internal.cpu;

import dev.tilework.internal.number.Fill;
import java.lang.foreign.MemorySegment;

/** Copies rows of any width between segments of any kind, by the fastest loop that takes them. */
final class Rows {
    /** From here on a library copy's fixed cost no longer shows. */
    static final int BULK_BYTES = 512;

    /** A run this long is itself copied as four streams. */
    private static final int INTERLEAVED_BYTES = 32 << 10;

    /** From here on the JDK's copy may use stores that bypass the cache, which no Java loop can. */
    private static final int STREAMED_BYTES = 5 << 19;

    private final RowLoops loops;
    private final Task task;

    Rows(Task task, long bytes) {
        this.task = task;
        loops = Vectors.ROWS.loops(bytes);
    }

    RowLoops loops() {
        return loops;
    }

    void copy(
            MemorySegment source,
            long from,
            long fromStep,
            MemorySegment target,
            long to,
            long toStep,
            long width,
            int rows) {
        if (rows == 1 || width >= BULK_BYTES) {
            // Four rows from different pages are four streams, which the processor prefetches side by side.
            int quarter = width < INTERLEAVED_BYTES && source.isNative() && target.isNative() ? rows / 4 : 0;
            for (int row = 0; row < quarter; row++) {
                loops.fourRuns(
                        source,
                        from + row * fromStep,
                        quarter * fromStep,
                        target,
                        to + row * toStep,
                        quarter * toStep,
                        (int) width);
            }
            for (int row = 4 * quarter; row < rows; row++) {
                run(source, from + row * fromStep, target, to + row * toStep, width);
            }
        } else if (source.isNative() && target.isNative()) {
            loops.copy(source, from, fromStep, target, to, toStep, (int) width, rows);
        } else if ((source.isNative() || Math.abs(fromStep) <= BULK_BYTES) && (target.isNative() || toStep == width)) {
            staged(source, from, fromStep, target, to, toStep, (int) width, rows);
        } else {
            RowLoops.bulk(source, from, fromStep, target, to, toStep, width, rows);
        }
    }

    /** One contiguous run. */
    static void run(MemorySegment source, long from, MemorySegment target, long to, long bytes) {
        long done = 0;
        if (bytes >= INTERLEAVED_BYTES && bytes < STREAMED_BYTES && source.isNative() && target.isNative()) {
            long part = bytes / 4 & -64;
            Vectors.ROWS.loops(bytes).fourRuns(source, from, part, target, to, part, (int) part);
            done = 4 * part;
        }
        MemorySegment.copy(source, from + done, target, to + done, bytes - done);
    }

    /** A heap side passes through scratch in batches of rows, each in one library copy. */
    private void staged(
            MemorySegment source,
            long from,
            long fromStep,
            MemorySegment target,
            long to,
            long toStep,
            int width,
            int rows) {
        Scratch scratch = task.scratch();
        MemorySegment in = source.isNative() ? source : scratch.fromHeap;
        MemorySegment out = target.isNative() ? target : scratch.toHeap;
        int batch = (int) (scratch.fromHeap.byteSize() / Math.max(width, source.isNative() ? 0 : Math.abs(fromStep)));
        for (int row = 0; row < rows; row += batch) {
            int count = Math.min(batch, rows - row);
            long inAt = from + row * fromStep;
            if (!source.isNative()) {
                long reach = (count - 1) * fromStep;
                MemorySegment.copy(source, inAt + Math.min(reach, 0), in, 0, Math.abs(reach) + width);
                inAt = -Math.min(reach, 0);
            }
            loops.copy(in, inAt, fromStep, out, target.isNative() ? to + row * toStep : 0, toStep, width, count);
            if (!target.isNative()) {
                MemorySegment.copy(out, 0, target, to + row * toStep, (long) count * width);
            }
        }
    }

    void fill(Fill fill, MemorySegment target, long to, long toStep, long width, int rows) {
        MemorySegment pattern = task.scratch().pattern(fill);
        if (width <= Scratch.PATTERN_BYTES) {
            copy(pattern, 0, 0, target, to, toStep, width, rows);
            return;
        }
        for (int row = 0; row < rows; row++) {
            long at = to + row * toStep;
            long whole = width / Scratch.PATTERN_BYTES;
            copy(pattern, 0, 0, target, at, Scratch.PATTERN_BYTES, Scratch.PATTERN_BYTES, Math.toIntExact(whole));
            MemorySegment.copy(pattern, 0, target, at + whole * Scratch.PATTERN_BYTES, width % Scratch.PATTERN_BYTES);
        }
    }
}
