package dev.tilework.internal.cpu.loop;

import dev.tilework.internal.cpu.jit.Copier;
import dev.tilework.internal.move.Region;
import dev.tilework.internal.move.Source;
import java.lang.foreign.MemorySegment;
import java.util.stream.Stream;

/**
 * One contiguous copy or fill. It copies its numbers out of the region, since an op may have thousands of runs and each
 * pointer to follow may miss the cache.
 *
 * @param fill null for a copy
 */
public record Run(int source, long sourceOffset, int target, long targetOffset, long cost, Source.Filled fill)
        implements ParallelLoop {
    public Run(Region region) {
        this(
                region.operand(),
                region.sourceOffset(),
                region.target(),
                region.targetOffset(),
                region.run(),
                region.isFill() ? region.fill() : null);
    }

    @Override
    public void run(Task task, long from, long to) {
        long start = cut(from);
        long bytes = cut(to) - start;
        long at = task.offset(target) + targetOffset + start;
        if (fill != null) {
            Copier.fill(task.pattern(fill), task.memory(target), at, bytes);
        } else {
            Copier.copy(
                    task.memory(source), task.offset(source) + sourceOffset + start, task.memory(target), at, bytes);
        }
    }

    @Override
    public void record(Task task, Recording recording) {
        if (fill != null && cost > Copier.PATTERN_BYTES) {
            ParallelLoop.super.record(task, recording);
            return;
        }
        MemorySegment in = fill == null ? task.memory(source) : task.pattern(fill);
        MemorySegment out = task.memory(target);
        long from = fill == null ? task.offset(source) + sourceOffset : 0;
        long to = task.offset(target) + targetOffset;
        Copier.CopyLoop loop = Copier.between(in, out, Copier.WORTHWHILE_PIECES);
        recording.add(() -> loop.copy(in, from, 0, out, to, 0, cost, 1));
    }

    /** Tasks meet at a multiple of 64 bytes, so that no element is split. */
    private long cut(long part) {
        return part == cost ? part : part & -64;
    }

    @Override
    public Stream<Stretch> written(long from, long to) {
        return Stream.of(new Stretch(targetOffset + cut(from), cut(to) - cut(from)));
    }

    @Override
    public Stream<String> routines() {
        return Stream.of("Run");
    }
}
