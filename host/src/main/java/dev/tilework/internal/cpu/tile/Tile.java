package dev.tilework.internal.cpu.tile;

import dev.tilework.internal.cpu.jit.Copier;
import dev.tilework.internal.move.RunArguments;
import dev.tilework.internal.number.ElementType;
import java.lang.foreign.MemorySegment;
import java.util.Arrays;

/**
 * Rows of elements in small Java arrays, which is the form that the JIT vectorises with no flags. Between passes the elements
 * lie in the one array that {@link #memory} gives for their type; a pass may use the others as it likes.
 */
public final class Tile {
    /** The arrays that a chain of passes touches fit the first-level cache. */
    public static final int ELEMENTS = 2048;

    /** Arrays that were a whole number of pages long would lie in the same cache sets, and their loads would wait for each other's stores. */
    static final int LENGTH = ELEMENTS + 172;

    private static final int[] UNMARKED = new int[256];

    /**
     * One loop over the first {@code count} elements. Its body is short, since the JIT would not vectorise a long one.
     */
    interface Pass {
        void run(Tile tile, int count);
    }

    public final byte[] bytes = new byte[LENGTH];
    final short[] shorts = new short[LENGTH];
    public final int[] ints = new int[LENGTH];
    final long[] longs = new long[LENGTH];
    final int[] marks = new int[LENGTH];
    public final float[] floats = new float[LENGTH];
    public final double[] doubles = new double[LENGTH];

    // These hold large arrays of their own, so they are made when ndtri first runs.
    FloatNdtri floatNdtri;
    DoubleNdtri doubleNdtri;

    final SpreadConstants<float[]> floatScale = new SpreadConstants<>();
    final SpreadConstants<double[]> doubleScale = new SpreadConstants<>();

    // Indices into arrays and memories.
    static final int BYTES = 0;
    static final int SHORTS = 1;
    static final int INTS = 2;
    static final int LONGS = 3;
    static final int FLOATS = 4;
    static final int DOUBLES = 5;

    private final Object[] arrays = {bytes, shorts, ints, longs, floats, doubles};
    final MemorySegment[] memories = {
        MemorySegment.ofArray(bytes),
        MemorySegment.ofArray(shorts),
        MemorySegment.ofArray(ints),
        MemorySegment.ofArray(longs),
        MemorySegment.ofArray(floats),
        MemorySegment.ofArray(doubles)
    };

    /** Every plane has the same rows, columns and entries. */
    int planes;

    public int rows;
    public int columns;

    /** The arguments of the run that is using the tile. */
    RunArguments arguments;

    /** Element (row, column) takes a scale's entry {@code firstEntry + row * entryDown + column * entryAlong}. */
    int firstEntry;

    int entryDown;
    int entryAlong;

    public void shape(int height, int width) {
        shape(1, height, width);
    }

    public void shape(int depth, int height, int width) {
        planes = depth;
        rows = height;
        columns = width;
    }

    int count() {
        return planes * rows * columns;
    }

    public void entries(long first, long down, long along) {
        firstEntry = (int) first;
        entryDown = rows == 1 ? 0 : (int) down;
        entryAlong = (int) along;
    }

    /** 4-bit elements take a byte each, and 16-bit floats are their bits. */
    private static int indexOf(ElementType type) {
        return Integer.numberOfTrailingZeros(type.wholeBytes()) + (type.format() != null && type.bits() >= 32 ? 2 : 0);
    }

    /** The 4-bit element at a position that counts half bytes, from the byte that holds it. */
    public static byte nibble(byte packed, long position) {
        return (byte) ((packed >> (4 * (position & 1))) & 0xF);
    }

    public MemorySegment memory(ElementType type) {
        return memories[indexOf(type)];
    }

    public Object array(ElementType type) {
        return arrays[indexOf(type)];
    }

    /** Moves the elements' bits to another array. A loop with {@code floatToRawIntBits} would not be vectorised. */
    record Reinterpret(int from, int to, int size) implements Pass {
        @Override
        public void run(Tile tile, int count) {
            Copier.copy(tile.memories[from], 0, tile.memories[to], 0, (long) count * size);
        }
    }

    /** The minimum of {@code sign * ints[i]}. */
    int least(int sign, int count) {
        int least = Integer.MAX_VALUE;
        for (int i = 0; i < count; i++) {
            least = Math.min(least, sign * ints[i]);
        }
        return least;
    }

    /** Replaces the {@link #marks} by the indices of those that are 1, and returns their count. */
    int listMarked(int count) {
        int listed = 0;
        for (int i = 0; i < count; ) {
            int length = Math.min(UNMARKED.length, count - i);
            int unmarked = Arrays.mismatch(marks, i, i + length, UNMARKED, 0, length);
            i += unmarked < 0 ? length : unmarked;
            if (unmarked >= 0) {
                marks[listed++] = i++;
            }
        }
        return listed;
    }
}
