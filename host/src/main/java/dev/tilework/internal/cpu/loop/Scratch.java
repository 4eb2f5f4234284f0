package dev.tilework.internal.cpu.loop;

import dev.tilework.internal.cpu.jit.Copier;
import dev.tilework.internal.cpu.tile.Tile;
import dev.tilework.internal.number.Fill;
import java.lang.foreign.MemorySegment;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.atomic.AtomicReferenceArray;
import java.util.function.Supplier;

/** A task's working memory, on the heap. These are pooled and not thread-local, since virtual threads are too many. */
public final class Scratch {

    private static final int PATTERNS = 4;

    /** Slots lie a cache line apart. */
    private static final int SLOT_GAP = 16;

    private static final int SLOTS =
            Integer.highestOneBit(4 * Runtime.getRuntime().availableProcessors());
    private static final AtomicReferenceArray<Scratch> IDLE = new AtomicReferenceArray<>(SLOTS * SLOT_GAP);

    private final MemorySegment[] patterns = new MemorySegment[PATTERNS];
    private final Fill[] fills = new Fill[PATTERNS];
    private int nextPattern;
    private Tile tile;
    private final Map<Class<?>, Object> kept = new HashMap<>();
    private long[] longs = {};
    private MemorySegment longMemory = MemorySegment.ofArray(longs);

    /**
     * Each thread starts its search at the same slot, so it usually gets the scratch that is still in its core's cache.
     */
    static Scratch take() {
        int home = (int) Thread.currentThread().threadId();
        for (int i = 0; i < SLOTS; i++) {
            int slot = ((home + i) & (SLOTS - 1)) * SLOT_GAP;
            Scratch idle = IDLE.get(slot) == null ? null : IDLE.getAndSet(slot, null);
            if (idle != null) {
                return idle;
            }
        }
        return new Scratch();
    }

    void giveBack() {
        int home = (int) Thread.currentThread().threadId();
        for (int i = 0; i < SLOTS; i++) {
            int slot = ((home + i) & (SLOTS - 1)) * SLOT_GAP;
            if (IDLE.get(slot) == null) {
                // If another thread takes the same slot meanwhile, the collector gets one of the two.
                IDLE.setRelease(slot, this);
                return;
            }
        }
    }

    /** This scratch's instance of a class, made at its first use. */
    public <T> T kept(Class<T> type, Supplier<T> maker) {
        return type.cast(kept.computeIfAbsent(type, _ -> maker.get()));
    }

    public Tile tile() {
        if (tile == null) {
            tile = new Tile();
        }
        return tile;
    }

    /** An array of at least this length, whose contents are gone after a call with a greater one. */
    public long[] longs(int length) {
        if (longs.length < length) {
            longs = new long[length];
            longMemory = MemorySegment.ofArray(longs);
        }
        return longs;
    }

    /** The memory of {@link #longs}. */
    public MemorySegment memory(int length) {
        longs(length);
        return longMemory;
    }

    public MemorySegment pattern(Fill fill) {
        for (int i = 0; i < PATTERNS && fills[i] != null; i++) {
            if (fills[i].equals(fill)) {
                return patterns[i];
            }
        }
        long[] words = new long[Copier.PATTERN_BYTES / Long.BYTES];
        for (int i = 0; i < words.length; i += 2) {
            words[i] = fill.low();
            words[i + 1] = fill.high();
        }
        int free = nextPattern;
        nextPattern = (free + 1) % PATTERNS;
        patterns[free] = MemorySegment.ofArray(words);
        fills[free] = fill;
        return patterns[free];
    }
}
