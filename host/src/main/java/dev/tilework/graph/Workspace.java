package dev.tilework.graph;

import static java.lang.Math.ceilDiv;

import dev.tilework.internal.layout.Shapes;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.TreeMap;

/** Lays out blocks in one allocation. A block's place is reused once its last reader has run. */
final class Workspace {
    /** Whole cache lines, on either device. */
    private static final long ALIGNMENT = 128;

    private final TreeMap<Long, Long> gaps = new TreeMap<>();
    private long end;
    private long peak;

    long bytes() {
        return peak;
    }

    /** The offset of the first gap that fits, or of the end. */
    long take(long bytes) {
        long size = aligned(bytes);
        if (size == 0) {
            return 0;
        }
        Optional<Long> gap =
                gaps.keySet().stream().filter(start -> gaps.get(start) >= size).findFirst();
        if (gap.isPresent()) {
            long left = gaps.remove(gap.get()) - size;
            if (left > 0) {
                gaps.put(gap.get() + size, left);
            }
            return gap.get();
        }
        if (size > 16 * Shapes.MAX_ELEMENTS - end) {
            throw Shapes.tooLarge("compile", "the workspace");
        }
        end += size;
        peak = Math.max(peak, end);
        return end - size;
    }

    void give(long offset, long bytes) {
        if (bytes == 0) {
            return;
        }
        long start = offset;
        long stop = offset + aligned(bytes);
        stop += Objects.requireNonNullElse(gaps.remove(stop), 0L);
        Map.Entry<Long, Long> before = gaps.lowerEntry(start);
        if (before != null && before.getKey() + before.getValue() == start) {
            start -= gaps.remove(before.getKey());
        }
        if (stop == end) {
            end = start;
        } else {
            gaps.put(start, stop - start);
        }
    }

    private static long aligned(long bytes) {
        return ceilDiv(bytes, ALIGNMENT) * ALIGNMENT;
    }
}
