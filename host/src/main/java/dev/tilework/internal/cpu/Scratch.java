package dev.tilework.internal.cpu;

import static java.lang.foreign.ValueLayout.JAVA_LONG_UNALIGNED;

import dev.tilework.internal.number.Fill;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.util.Queue;
import java.util.concurrent.ArrayBlockingQueue;

/** A task's native working memory. These are pooled and not thread-local, since virtual threads are too many. */
final class Scratch {
    static final int AREA_BYTES = 64 << 10;

    /** A fill is copied from this many bytes of its pattern, which is a multiple of every element's size. */
    static final int PATTERN_BYTES = 2048;

    private static final int PATTERNS = 4;
    private static final Queue<Scratch> IDLE =
            new ArrayBlockingQueue<>(2 * Runtime.getRuntime().availableProcessors());

    private final Arena arena = Arena.ofAuto();

    /** Heap rows on their way in and out of the native loops. */
    final MemorySegment fromHeap = arena.allocate(AREA_BYTES / 4, 64);

    final MemorySegment toHeap = arena.allocate(AREA_BYTES / 4, 64);

    /** A tile of input, and one of output. */
    final MemorySegment input = arena.allocate(AREA_BYTES, 64);

    final MemorySegment output = arena.allocate(AREA_BYTES, 64);

    /** Columns that are woven together on their way to the output. */
    final MemorySegment weaving = arena.allocate(2 * AREA_BYTES, 64);

    private final MemorySegment[] patterns = new MemorySegment[PATTERNS];
    private final Fill[] fills = new Fill[PATTERNS];
    private int nextPattern;
    private Tile tile;

    static Scratch take() {
        Scratch idle = IDLE.poll();
        return idle != null ? idle : new Scratch();
    }

    void giveBack() {
        IDLE.offer(this);
    }

    Tile tile() {
        if (tile == null) {
            tile = new Tile();
        }
        return tile;
    }

    MemorySegment pattern(Fill fill) {
        for (int i = 0; i < PATTERNS && fills[i] != null; i++) {
            if (fills[i].sameAs(fill)) {
                return patterns[i];
            }
        }
        int slot = nextPattern;
        nextPattern = (slot + 1) % PATTERNS;
        if (patterns[slot] == null) {
            patterns[slot] = arena.allocate(PATTERN_BYTES, 64);
        }
        MemorySegment pattern = patterns[slot];
        pattern.set(JAVA_LONG_UNALIGNED, 0, fill.low());
        pattern.set(JAVA_LONG_UNALIGNED, 8, fill.high());
        for (int done = 16; done < PATTERN_BYTES; done *= 2) {
            MemorySegment.copy(pattern, 0, pattern, done, done);
        }
        fills[slot] = fill;
        return pattern;
    }
}
