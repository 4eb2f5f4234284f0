package dev.tilework.internal.cpu.tile;

import static java.lang.foreign.ValueLayout.JAVA_DOUBLE;
import static java.lang.foreign.ValueLayout.JAVA_FLOAT;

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
    private static final int LENGTH = ELEMENTS + 172;

    private static final int[] UNMARKED = new int[256];

    /** One short loop over the first {@code count} elements. A longer one would not be vectorised. */
    interface Pass {
        void run(Tile tile, int count);
    }

    public final byte[] bytes = new byte[LENGTH];
    final short[] shorts = new short[LENGTH];
    public final int[] ints = new int[LENGTH];
    final long[] longs = new long[LENGTH];
    public final float[] floats = new float[LENGTH];
    public final double[] doubles = new double[LENGTH];

    private final MemorySegment byteMemory = MemorySegment.ofArray(bytes);
    private final MemorySegment shortMemory = MemorySegment.ofArray(shorts);
    final MemorySegment intMemory = MemorySegment.ofArray(ints);
    final MemorySegment longMemory = MemorySegment.ofArray(longs);
    private final MemorySegment floatMemory = MemorySegment.ofArray(floats);
    private final MemorySegment doubleMemory = MemorySegment.ofArray(doubles);

    public int rows;
    public int columns;

    /** Those of the run whose passes have the tile. */
    RunArguments arguments;

    private FloatWork floatWork;
    private DoubleWork doubleWork;

    /** Element (row, column) takes a scale's entry {@code firstEntry + row * entryDown + column * entryAlong}. */
    int firstEntry;

    int entryDown;
    int entryAlong;

    public void shape(int height, int width) {
        rows = height;
        columns = width;
    }

    public void entries(long first, long down, long along) {
        firstEntry = (int) first;
        entryDown = rows == 1 ? 0 : (int) down;
        entryAlong = (int) along;
    }

    /** 4-bit elements take a byte each, and 16-bit floats are their bits. */
    public MemorySegment memory(ElementType type) {
        return switch (type.bits()) {
            case 64 -> type.format() == null ? longMemory : doubleMemory;
            case 32 -> type.format() == null ? intMemory : floatMemory;
            case 16 -> shortMemory;
            default -> byteMemory;
        };
    }

    /** Copies part of an {@code int[]} or a {@code long[]} to element {@code at}. */
    public void put(Object array, int from, int at, int count) {
        if (array instanceof int[] narrow) {
            System.arraycopy(narrow, from, ints, at, count);
        } else {
            System.arraycopy((long[]) array, from, longs, at, count);
        }
    }

    /** A bulk copy reinterprets at the cache's speed, where a loop with {@code floatToRawIntBits} is not vectorised. */
    void floatsToBits(int count) {
        MemorySegment.copy(floats, 0, intMemory, JAVA_FLOAT, 0, count);
    }

    void doublesToBits(int count) {
        MemorySegment.copy(doubles, 0, longMemory, JAVA_DOUBLE, 0, count);
    }

    void bitsToDoubles(int count) {
        MemorySegment.copy(longMemory, JAVA_DOUBLE, 0, doubles, 0, count);
    }

    /** Replaces marks in {@link #ints} by the indices of those that are set, and returns their count. */
    int listMarked(int count) {
        int listed = 0;
        for (int i = 0; i < count; ) {
            int length = Math.min(UNMARKED.length, count - i);
            int unmarked = Arrays.mismatch(ints, i, i + length, UNMARKED, 0, length);
            if (unmarked >= 0) {
                ints[listed++] = i + unmarked;
            }
            i += unmarked < 0 ? length : unmarked + 1;
        }
        return listed;
    }

    FloatWork floatWork() {
        if (floatWork == null) {
            floatWork = new FloatWork();
        }
        return floatWork;
    }

    DoubleWork doubleWork() {
        if (doubleWork == null) {
            doubleWork = new DoubleWork();
        }
        return doubleWork;
    }

    /** More arrays, for the passes that need them. */
    static final class FloatWork {
        final float[] floats = new float[LENGTH];
        final TileScale<float[]> scale = TileScale.ofFloats();
    }

    static final class DoubleWork {
        final double[] first = new double[LENGTH];
        final double[] second = new double[LENGTH];
        final long[] bits = new long[LENGTH];
        final MemorySegment bitMemory = MemorySegment.ofArray(bits);
        final TileScale<double[]> scale = TileScale.ofDoubles();
    }
}
