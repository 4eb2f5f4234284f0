package dev.tilework.internal.cpu.reduce;

import dev.tilework.internal.cpu.jit.Copier;
import dev.tilework.internal.cpu.loop.StridedMover;
import dev.tilework.internal.cpu.loop.Task;
import dev.tilework.internal.cpu.tile.Passes;
import dev.tilework.internal.move.Dim;
import dev.tilework.internal.move.IndexedDim;
import dev.tilework.internal.move.Offsets;
import dev.tilework.internal.move.Reduce;
import dev.tilework.internal.number.ElementType;
import java.lang.foreign.MemorySegment;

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

    /** A mean's block may start at the end of a tile of the mask. */
    private static final int MASK_LENGTH = LENGTH + Reduce.MEAN_BLOCK;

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
        final long[] mask = new long[MASK_LENGTH];
        final MemorySegment intMemory = MemorySegment.ofArray(ints);
        final MemorySegment longMemory = MemorySegment.ofArray(longs);
        final MemorySegment resultMemory = MemorySegment.ofArray(results);
        final MemorySegment flagMemory = MemorySegment.ofArray(flags);
        final MemorySegment maskMemory = MemorySegment.ofArray(mask);
    }

    /** A reduction's chains of steps as passes, each null if it is empty. */
    record Chains(Passes reading, Passes writing) {
        static Chains of(Reduce reduce) {
            return new Chains(Passes.orNull(reduce.reading()), Passes.orNull(reduce.writing()));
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

    /** The bits of a long that tell whether a mask's element is zero: all of its own, but for a float's sign. */
    private final long testedBits;

    /** The tile of the mask that the buffers hold: its line, and its first position. */
    private long maskLine;

    private long maskFrom = -1;

    LineAccess(Task task, Reduce reduce, Chains chains) {
        this.task = task;
        this.reduce = reduce;
        this.chains = chains;
        source = task.memory(0);
        boolean plain = chains.reading == null && (source.address() + task.offset(0)) % Float.BYTES == 0;
        sourceArray = plain && source.heapBase().orElse(null) instanceof float[] array ? array : null;
        buffers = task.scratch().kept(LineBuffers.class, LineBuffers::new);
        wide = reduce.working().bits() == Long.SIZE;
        ElementType mask = reduce.mask();
        testedBits = mask == null ? 0 : -1L >>> (Long.SIZE - mask.bits() + (mask.format() == null ? 0 : 1));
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
     * Replaces listed positions, from index {@code next} of the list on, with where their tiles start in
     * {@link #floats}. It returns the index at which it stopped, since only a few tiles fit if they must be read first.
     */
    int findFloats(Offsets line, long from, IndexedDim dim, int count, int next, int listed) {
        int[] list = buffers.ints;
        if (inPlace(dim)) {
            int first = (int) ((source.address() + byteOf(line, from)) / Float.BYTES);
            int pitch = (int) reduce.axis().step().source();
            for (int i = next; i < listed; i++) {
                list[i] = first + list[i] * pitch;
            }
            return listed;
        }
        int end = Math.min(listed, next + TOGETHER);
        for (int i = next; i < end; i++) {
            int start = (i - next) * PADDED;
            read(line, from + list[i], dim, count, buffers.floatMemory, (long) start * Float.BYTES);
            list[i] = start;
        }
        return end;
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
        return reduce.mask() == null || isNonzero(findInMask(line, position));
    }

    private boolean isNonzero(int indexInMask) {
        return (buffers.mask[indexInMask] & testedBits) != 0;
    }

    /**
     * Lists in {@code buffers.ints} those of a mean's block of positions that the mask includes, in the order of their
     * sum and counted from {@code from}. It returns how many there are.
     */
    int listCounted(Offsets line, long from, int count) {
        int listed = 0;
        for (int turn = 0, first = findInMask(line, from); turn < Reduce.MEAN_BLOCK; turn++) {
            int position = Reduce.woven(turn);
            buffers.ints[listed] = position;
            listed += position < count && isNonzero(first + position) ? 1 : 0;
        }
        return listed;
    }

    /** Returns a position's index in {@code buffers.mask}, after reading its tile if that holds another. */
    private int findInMask(Offsets line, long position) {
        long first = position & -LENGTH;
        if (first != maskFrom || line.index() != maskLine) {
            maskFrom = first;
            maskLine = line.index();
            long size = reduce.mask().wholeBytes();
            long step = reduce.axis().step().index() * size;
            long count = Math.min(MASK_LENGTH, reduce.axis().extent() - first);
            long at = task.offset(1) + line.index() * size + first * step;
            Copier.copy(task.memory(1), at, buffers.maskMemory, 0, size, new Dim(count, step, Long.BYTES));
        }
        return (int) (position - first);
    }

    /** The length of the axis's tile that starts at a position. */
    int tileLengthAt(long position) {
        return (int) Math.min(LENGTH, reduce.axis().extent() - position);
    }
}
