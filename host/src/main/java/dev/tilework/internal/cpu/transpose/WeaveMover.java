package dev.tilework.internal.cpu.transpose;

import dev.tilework.internal.cpu.jit.Specialised;
import dev.tilework.internal.cpu.rows.RowMover;
import dev.tilework.internal.cpu.walk.Dim;
import dev.tilework.internal.cpu.walk.Mover;
import dev.tilework.internal.cpu.walk.Nest;
import dev.tilework.internal.cpu.walk.Task;
import dev.tilework.internal.cpu.walk.Walk;
import java.lang.foreign.MemorySegment;
import java.util.Optional;

/** Interleaves two to four planes into dense pixels, all in one loop. */
public final class WeaveMover implements Mover {
    static final int MAX_PLANES = 4;

    interface Loop {
        /** {@code one} is 1, as a step that the JIT cannot see. */
        void weave(
                MemorySegment first,
                long from0,
                MemorySegment second,
                long from1,
                MemorySegment third,
                long from2,
                MemorySegment fourth,
                long from3,
                MemorySegment target,
                long to,
                int groups,
                int one);
    }

    private final Lines planes;
    private final int piece;
    private final Specialised<Loop> loops;
    private final RowMover rest;

    private WeaveMover(Lines planes) {
        this.planes = planes;
        piece = (int) planes.nest().piece();
        loops = Specialised.of(WeaveLoop.class, piece, planes.count());
        rest = new RowMover(piece, piece, (long) piece * planes.count(), Long.BYTES);
    }

    /** For one region, whose source is closest along a dim that is not its last. */
    public static Optional<Walk> walk(Nest nest) {
        Dim last = nest.dim(nest.last());
        boolean fits = last.extent() <= MAX_PLANES
                && last.target() == nest.piece()
                && nest.dim(nest.last() - 1).source() == nest.piece();
        return fits && nest.hasWordPieces() ? walk(Lines.ofLastDim(nest)) : Optional.empty();
    }

    public static Optional<Walk> walk(Lines planes) {
        Nest nest = planes.nest();
        Dim pixel = nest.dim(nest.last() - 1);
        return planes.count() <= MAX_PLANES
                        && pixel.extent() >= Walk.MIN_PIXELS
                        && pixel.target() == planes.count() * nest.piece()
                ? Optional.of(Walk.ofPixels(nest, new WeaveMover(planes)))
                : Optional.empty();
    }

    @Override
    public void move(
            Task task,
            MemorySegment first,
            long from,
            MemorySegment target,
            long to,
            long entry,
            long pixels,
            long count) {
        int last = planes.count() - 1;
        int middle = Math.min(2, last);
        MemorySegment second = planes.memory(task, 1);
        MemorySegment third = planes.memory(task, middle);
        MemorySegment fourth = planes.memory(task, last);
        Class<? extends MemorySegment> kind = first.getClass();
        boolean alike = kind == second.getClass() && kind == third.getClass() && kind == fourth.getClass();
        // With three planes a store reaches into the next pixel, which must be this call's too.
        int groups = (int) ((pixels - (count & 1)) * piece / Long.BYTES);
        Loop loop = loops.on(alike ? kind : MemorySegment.class, target.getClass());
        loop.weave(
                first,
                from,
                second,
                planes.position(task, 1, from),
                third,
                planes.position(task, middle, from),
                fourth,
                planes.position(task, last, from),
                target,
                to,
                groups,
                1);
        long done = (long) groups * Long.BYTES;
        for (int i = 0; i <= last && done < pixels * piece; i++) {
            rest.copy(
                    planes.memory(task, i),
                    planes.position(task, i, from) + done,
                    target,
                    to + done * count + (long) i * piece,
                    (int) (pixels - done / piece));
        }
    }
}
