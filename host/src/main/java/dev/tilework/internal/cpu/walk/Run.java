package dev.tilework.internal.cpu.walk;

import static java.lang.foreign.ValueLayout.JAVA_BYTE;

import dev.tilework.internal.move.Region;
import java.lang.foreign.MemorySegment;
import java.util.stream.Stream;

/** One contiguous copy or fill. */
public record Run(Region region) implements Sweep {
    @Override
    public long cost() {
        return region.run();
    }

    @Override
    public void run(Task task, long from, long to) {
        long start = cut(from);
        long bytes = cut(to) - start;
        MemorySegment target = task.memory(region.target());
        long at = task.offset(region.target()) + region.targetOffset() + start;
        if (region.isFill()) {
            fill(task.scratch().pattern(region.fill()), target, at, bytes);
        } else {
            copy(
                    task.memory(region.source()),
                    task.offset(region.source()) + region.sourceOffset() + start,
                    target,
                    at,
                    bytes);
        }
    }

    /** The form with layouts goes straight to the JVM's copy. The other moves short runs by a loop, which is slow on mixed memory. */
    public static void copy(MemorySegment source, long from, MemorySegment target, long to, long bytes) {
        MemorySegment.copy(source, JAVA_BYTE, from, target, JAVA_BYTE, to, bytes);
    }

    /** Repeats a pattern from {@link Scratch#pattern}. */
    public static void fill(MemorySegment pattern, MemorySegment target, long to, long bytes) {
        for (long done = 0; done < bytes; done += Scratch.PATTERN_BYTES) {
            copy(pattern, 0, target, to + done, Math.min(Scratch.PATTERN_BYTES, bytes - done));
        }
    }

    /** A multiple of 64 splits no element. */
    private long cut(long cost) {
        return cost == region.run() ? cost : cost & -64;
    }

    @Override
    public Stream<Stretch> written(long from, long to) {
        return Stream.of(new Stretch(region.targetOffset() + cut(from), cut(to) - cut(from)));
    }

    @Override
    public Stream<String> movers() {
        return Stream.of("Run");
    }
}
