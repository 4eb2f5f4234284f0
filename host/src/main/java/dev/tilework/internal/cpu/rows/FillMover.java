package dev.tilework.internal.cpu.rows;

import dev.tilework.internal.cpu.walk.Copier;
import dev.tilework.internal.cpu.walk.Mover;
import dev.tilework.internal.cpu.walk.Task;
import java.lang.foreign.MemorySegment;

/** Fills pieces that are longer than the fill's pattern. */
record FillMover(long width, long stride) implements Mover {
    @Override
    public void move(
            Task task,
            MemorySegment pattern,
            long from,
            MemorySegment target,
            long to,
            long entry,
            long rows,
            long columns) {
        for (long i = 0; i < columns; i++) {
            Copier.fill(pattern, target, to + i * stride, width);
        }
    }
}
