package dev.tilework.internal.graph;

import dev.tilework.internal.layout.Shapes;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;

/** Lays out blocks in one allocation. A block's place is reused once its last reader has run. */
final class Workspace {
    /** Whole cache lines, on either device. */
    private static final long ALIGNMENT = 128;

    /** This keeps the layout linear in the number of values. */
    private static final int GAPS_SEARCHED = 64;

    /** Sizes by offset. */
    private final TreeMap<Long, Long> gaps = new TreeMap<>();

    private long end;
    private long peak;

    /** By number, the offset of each value that has memory of its own here. */
    final Map<Integer, Long> offsets = new HashMap<>();

    @SuppressWarnings("ReferenceEquality")
    Workspace(Trace trace, List<Launch> launches) {
        Launch[] lastUser = new Launch[trace.operands().size()];
        launches.forEach(launch -> launch.blocks().forEach(block -> lastUser[block] = launch));
        for (Launch launch : launches) {
            for (int block : launch.blocks()) {
                if (trace.value(block).call() != null) {
                    offsets.computeIfAbsent(block, _ -> take(sizeOf(trace.value(block))));
                }
            }
            for (int block : launch.blocks()) {
                if (lastUser[block] == launch && offsets.containsKey(block)) {
                    give(offsets.get(block), sizeOf(trace.value(block)));
                }
            }
        }
    }

    long bytes() {
        return peak;
    }

    /** The offset of the smallest gap that fits, or of the end. */
    private long take(long size) {
        Map.Entry<Long, Long> best = gaps.entrySet().stream()
                .limit(GAPS_SEARCHED)
                .filter(gap -> gap.getValue() >= size)
                .min(Map.Entry.comparingByValue())
                .orElse(null);
        if (best == null) {
            if (size > 16 * Shapes.MAX_ELEMENTS - end) {
                throw Shapes.tooLarge("compile", "the workspace");
            }
            end += size;
            peak = Math.max(peak, end);
            return end - size;
        }
        long offset = best.getKey();
        long left = gaps.remove(offset) - size;
        if (left > 0) {
            gaps.put(offset + size, left);
        }
        return offset;
    }

    private void give(long offset, long size) {
        long stop = offset + size + Objects.requireNonNullElse(gaps.remove(offset + size), 0L);
        Map.Entry<Long, Long> before = gaps.lowerEntry(offset);
        long start = before != null && before.getKey() + before.getValue() == offset ? before.getKey() : offset;
        gaps.remove(start);
        if (stop == end) {
            end = start;
        } else {
            gaps.put(start, stop - start);
        }
    }

    /** Even an empty value needs an address. */
    private static long sizeOf(Value value) {
        return Math.max(Math.ceilDiv(value.bytes(), ALIGNMENT), 1) * ALIGNMENT;
    }
}
