package dev.tilework.internal.graph;

import static java.lang.Math.ceilDiv;

import dev.tilework.internal.layout.Shapes;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.TreeSet;

/** Lays out blocks in one allocation. A block's place is reused once its last reader has run. */
final class Workspace {
    /** Whole cache lines, on either device. */
    private static final long ALIGNMENT = 128;

    private final TreeMap<Long, Long> gaps = new TreeMap<>();
    /** The same gaps, by size and then by offset. */
    private final TreeSet<Gap> bySize = new TreeSet<>();

    private long end;
    private long peak;

    private record Gap(long size, long offset) implements Comparable<Gap> {
        @Override
        public int compareTo(Gap other) {
            return size != other.size ? Long.compare(size, other.size) : Long.compare(offset, other.offset);
        }
    }

    /** By number, the offset of each value that has memory of its own here. */
    final Map<Integer, Long> offsets = new HashMap<>();

    Workspace(Trace trace, List<Launch> launches) {
        Launch[] lastUser = new Launch[trace.operands().size()];
        launches.forEach(launch -> launch.blocks().forEach(block -> lastUser[block] = launch));
        for (Launch launch : launches) {
            for (int block : launch.blocks()) {
                if (trace.value(block).call() != null) {
                    offsets.computeIfAbsent(block, _ -> take(trace.value(block).bytes()));
                }
            }
            for (int block : launch.blocks()) {
                if (lastUser[block] == launch && offsets.containsKey(block)) {
                    give(offsets.get(block), trace.value(block).bytes());
                }
            }
        }
    }

    /** At least 1 if a value lies here, since even an empty one needs an address. */
    long bytes() {
        return Math.max(peak, offsets.isEmpty() ? 0 : 1);
    }

    /** The offset of the smallest gap that fits, or of the end. */
    private long take(long bytes) {
        long size = aligned(bytes);
        if (size == 0) {
            return 0;
        }
        Gap gap = bySize.ceiling(new Gap(size, 0));
        if (gap != null) {
            if (close(gap.offset) > size) {
                open(gap.offset + size, gap.size - size);
            }
            return gap.offset;
        }
        if (size > 16 * Shapes.MAX_ELEMENTS - end) {
            throw Shapes.tooLarge("compile", "the workspace");
        }
        end += size;
        peak = Math.max(peak, end);
        return end - size;
    }

    private void give(long offset, long bytes) {
        if (bytes == 0) {
            return;
        }
        long start = offset;
        long stop = offset + aligned(bytes);
        stop += gaps.containsKey(stop) ? close(stop) : 0;
        Map.Entry<Long, Long> before = gaps.lowerEntry(start);
        if (before != null && before.getKey() + before.getValue() == start) {
            start -= close(before.getKey());
        }
        if (stop == end) {
            end = start;
        } else {
            open(start, stop - start);
        }
    }

    private void open(long offset, long size) {
        gaps.put(offset, size);
        bySize.add(new Gap(size, offset));
    }

    private long close(long offset) {
        long size = gaps.remove(offset);
        bySize.remove(new Gap(size, offset));
        return size;
    }

    private static long aligned(long bytes) {
        return ceilDiv(bytes, ALIGNMENT) * ALIGNMENT;
    }
}
