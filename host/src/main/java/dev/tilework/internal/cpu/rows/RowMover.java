package dev.tilework.internal.cpu.rows;

import static java.lang.Math.ceilDiv;

import dev.tilework.internal.cpu.jit.Constants;
import dev.tilework.internal.cpu.jit.Specialised;
import dev.tilework.internal.cpu.walk.Copier;
import dev.tilework.internal.cpu.walk.Dim;
import dev.tilework.internal.cpu.walk.Mover;
import dev.tilework.internal.cpu.walk.Nest;
import dev.tilework.internal.cpu.walk.Scratch;
import dev.tilework.internal.cpu.walk.Task;
import dev.tilework.internal.cpu.walk.Tiler;
import dev.tilework.internal.cpu.walk.Walk;
import java.lang.foreign.MemorySegment;

/** Copies pieces of one width, a stride apart on each side. It serves every copy and fill that has no better mover. */
public final class RowMover implements Mover {
    /** The library copies longer pieces faster than a loop of longs. A JVM without its optimising compiler makes each word a call. */
    private static final int MAX_INLINE_BYTES =
            System.getProperty("java.vm.info", "").contains("emulated-client") ? 8 : 64;

    /** A program that moves fewer pieces is done before it could define a loop for them. */
    private static final int WORTHWHILE_PIECES = 1024;

    /** With a constant stride the JIT checks the bounds before the loop, which costs as much as checking this many pieces. */
    private static final int LONG_LOOP = 64;

    /** With longer strides a loop waits for the cache, and its checks are free. */
    private static final int MAX_EXACT_STRIDE = 512;

    /** There are many pairs of strides, so a loop for just one pair needs work that outweighs compiling it. */
    private static final int PIECES_FOR_EXACT_LOOP = 1 << 21;

    interface Loop {
        /** {@code one} is 1, as a step that the JIT cannot see. */
        void copy(
                MemorySegment source,
                long from,
                long fromStride,
                MemorySegment target,
                long to,
                long toStride,
                long width,
                int count,
                int one);
    }

    private final long width;
    private final long fromStride;
    private final long toStride;
    private final Specialised<Loop> loops;

    /** With both strides as constants, or null where that would not pay. */
    private final Specialised<Loop> exactLoops;

    /** A call moves about {@code count} pieces. */
    public RowMover(long width, long fromStride, long toStride, long count) {
        this.width = width;
        this.fromStride = fromStride;
        this.toStride = toStride;
        loops = count >= LONG_LOOP && width <= 2 * Long.BYTES
                ? Specialised.of(
                        RowLoop.class, width, Constants.stride(fromStride, width), Constants.stride(toStride, width))
                : Specialised.of(
                        RowLoop.class, width > MAX_INLINE_BYTES ? 0 : width, Constants.VARIABLE, Constants.VARIABLE);
        boolean nearRows = Math.max(Math.abs(fromStride), toStride) <= MAX_EXACT_STRIDE;
        exactLoops = count >= LONG_LOOP * ceilDiv(width, 16) && width <= MAX_INLINE_BYTES && nearRows
                ? Specialised.of(RowLoop.class, width, fromStride, toStride)
                : null;
    }

    public static Walk walk(Tiler tiles) {
        Nest nest = tiles.nest();
        int along = tiles.loopDim(-1);
        Dim dim = nest.dim(along);
        boolean longFill = nest.region().isFill() && nest.piece() > Scratch.PATTERN_BYTES;
        return tiles.walk(
                -1,
                along,
                longFill
                        ? new FillMover(nest.piece(), dim.target())
                        : new RowMover(nest.piece(), dim.source(), dim.target(), tiles.extent(along)));
    }

    @Override
    public void move(
            Task task,
            MemorySegment source,
            long from,
            MemorySegment target,
            long to,
            long entry,
            long rows,
            long columns) {
        copy(source, from, target, to, Math.toIntExact(columns));
    }

    public void copy(MemorySegment source, long from, MemorySegment target, long to, int count) {
        if (exactLoops != null && exactLoops.hasEarned(count, PIECES_FOR_EXACT_LOOP)) {
            exactLoops.on(source, target).copy(source, from, fromStride, target, to, toStride, width, count, 1);
        } else if (loops.hasEarned(count, WORTHWHILE_PIECES)) {
            loops.on(source, target).copy(source, from, fromStride, target, to, toStride, width, count, 1);
        } else {
            copyEach(source, from, fromStride, target, to, toStride, width, count);
        }
    }

    /** One library copy a piece, for widths that differ from call to call. */
    public static void copyEach(
            MemorySegment source,
            long from,
            long fromStride,
            MemorySegment target,
            long to,
            long toStride,
            long width,
            int count) {
        for (int i = 0; i < count; i++) {
            Copier.copy(source, from + i * fromStride, target, to + i * toStride, width);
        }
    }
}
