package dev.tilework.internal.cpu.reduce;

import dev.tilework.internal.cpu.jit.Copier;
import dev.tilework.internal.cpu.loop.StridedMover;
import dev.tilework.internal.cpu.loop.Task;
import dev.tilework.internal.cpu.tile.Passes;
import dev.tilework.internal.move.Dim;
import dev.tilework.internal.move.IndexedDim;
import dev.tilework.internal.move.Offsets;
import dev.tilework.internal.move.Reduce;
import dev.tilework.internal.move.Step;
import dev.tilework.internal.number.ElementType;
import java.lang.foreign.MemorySegment;
import java.util.List;

/**
 * One thread's reads and writes for a reduction. It moves a tile of one dim at a time between the operands and its
 * arrays, through the steps.
 */
final class LineAccess {
    /** The elements in a tile. The arrays that a loop uses then fit the first-level cache. */
    static final int LENGTH = 1024;

    /** A loop that adds this many tiles at once loads and stores its sums less often. */
    static final int TOGETHER = 4;

    /** Arrays that were a whole number of pages long would lie in the same cache sets. */
    private static final int PADDED = LENGTH + 24;

    /** The working arrays. They are kept in the task's scratch, and reused by later reductions. */
    static final class LineBuffers {
        final float[] floats = new float[TOGETHER * PADDED];
        final double[] doubles = new double[PADDED];
        final double[] scales = new double[PADDED];
        final MemorySegment floatMemory = MemorySegment.ofArray(floats);
        final MemorySegment doubleMemory = MemorySegment.ofArray(doubles);

        /** One for each level of the tree of a sum's parts. */
        final double[][] sums = new double[Byte.SIZE + 1][PADDED];

        final int[] ints = new int[PADDED];
        final long[] longs = new long[PADDED];
        final long[] best = new long[PADDED];
        final long[] results = new long[PADDED];
        final byte[] flags = new byte[PADDED];
        final MemorySegment intMemory = MemorySegment.ofArray(ints);
        final MemorySegment longMemory = MemorySegment.ofArray(longs);
        final MemorySegment resultMemory = MemorySegment.ofArray(results);
        final MemorySegment flagMemory = MemorySegment.ofArray(flags);
    }

    /** A reduction's chains of steps as passes, each null if it is empty. */
    record Chains(Passes reading, Passes writing, Passes testing) {
        static Chains of(Reduce reduce) {
            boolean tests = reduce.mask() != null && !reduce.mask().equals(ElementType.BOOL);
            return new Chains(
                    Passes.orNull(reduce.reading()),
                    Passes.orNull(reduce.writing()),
                    tests ? new Passes(List.of(new Step.Cast(reduce.mask(), ElementType.BOOL))) : null);
        }
    }

    final Reduce reduce;
    final LineBuffers buffers;
    final boolean wide;
    private final Task task;
    private final Chains chains;
    private final MemorySegment source;

    /** Null unless the source is a float array that needs no steps. */
    private final float[] sourceArray;

    /** The tile of the mask that the flags hold: its line, and its first position. */
    private long flaggedLine;

    private long flaggedFrom = -1;

    LineAccess(Task task, Reduce reduce, Chains chains) {
        this.task = task;
        this.reduce = reduce;
        this.chains = chains;
        source = task.memory(0);
        boolean plain = chains.reading == null && (source.address() + task.offset(0)) % Float.BYTES == 0;
        sourceArray = plain && source.heapBase().orElse(null) instanceof float[] array ? array : null;
        buffers = task.scratch().kept(LineBuffers.class, LineBuffers::new);
        wide = reduce.working().bits() == Long.SIZE;
    }

    /** Reads {@code count} elements along a dim as the working type, starting at one position of a line. */
    void read(Offsets line, long position, IndexedDim dim, int count, MemorySegment into) {
        read(line, position, dim, count, into, 0);
    }

    private void read(Offsets line, long position, IndexedDim dim, int count, MemorySegment into, long at) {
        long size = reduce.working().wholeBytes();
        if (chains.reading == null && dim.step().source() == 1) {
            Copier.copy(source, byteOf(line, position), into, at, count * size);
            return;
        }
        long entry = line.entry() + position * reduce.axis().step().entry();
        Dim elements = new Dim(
                count,
                reduce.stored().bytes(dim.step().source()),
                size,
                dim.step().entry());
        new StridedMover(task, chains.reading, size, false, source, into)
                .move(byteOf(line, position), at, entry, Dim.ONE, elements);
    }

    private long byteOf(Offsets line, long position) {
        return task.offset(0)
                + reduce.stored()
                        .bytes(line.source() + position * reduce.axis().step().source());
    }

    /** The array in which {@link #findFloats} leaves the tiles of a dim. That is the source's own, if it is a float array that needs no steps. */
    float[] floats(IndexedDim dim) {
        return inPlace(dim) ? sourceArray : buffers.floats;
    }

    private boolean inPlace(IndexedDim dim) {
        return sourceArray != null && dim.step().source() == 1;
    }

    /**
     * Returns where a tile starts in {@link #floats}, reading it first if it must. Tiles that are used together need
     * different numbers, under {@link #TOGETHER}.
     */
    int findFloats(Offsets line, long position, IndexedDim dim, int count, int number) {
        if (inPlace(dim)) {
            return (int) ((source.address() + byteOf(line, position)) / Float.BYTES);
        }
        read(line, position, dim, count, buffers.floatMemory, (long) number * PADDED * Float.BYTES);
        return number * PADDED;
    }

    /** The memory of the array of floats or, if the working type is wide, of doubles. */
    MemorySegment reals() {
        return wide ? buffers.doubleMemory : buffers.floatMemory;
    }

    /** The reverse of {@link #read}. Positions are written from longs. */
    void write(MemorySegment results, Offsets line, long position, IndexedDim dim, int count) {
        long from =
                reduce.kind().givesPositions() ? Long.BYTES : reduce.working().wholeBytes();
        long to = reduce.resultType().wholeBytes();
        long at = task.offset(reduce.target())
                + (line.target() + position * reduce.axis().step().target()) * to;
        new StridedMover(task, chains.writing, to, false, results, task.memory(reduce.target()))
                .move(0, at, 0, Dim.ONE, new Dim(count, from, dim.step().target() * to));
    }

    /** Whether the mask, if there is one, includes a position of a line. */
    boolean counts(Offsets line, long position) {
        if (reduce.mask() == null) {
            return true;
        }
        long first = position & -LENGTH;
        if (first != flaggedFrom || line.index() != flaggedLine) {
            flaggedFrom = first;
            flaggedLine = line.index();
            long size = reduce.mask().wholeBytes();
            long step = reduce.axis().step().index() * size;
            Dim elements = new Dim(Math.min(LENGTH, reduce.axis().extent() - first), step, 1);
            new StridedMover(task, chains.testing, 1, false, task.memory(1), buffers.flagMemory)
                    .move(task.offset(1) + line.index() * size + first * step, 0, 0, Dim.ONE, elements);
        }
        return buffers.flags[(int) (position - first)] != 0;
    }

    /** The length of the axis's tile that starts at a position. */
    int tileLengthAt(long position) {
        return (int) Math.min(LENGTH, reduce.axis().extent() - position);
    }
}
