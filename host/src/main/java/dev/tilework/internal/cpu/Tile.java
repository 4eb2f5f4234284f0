package dev.tilework.internal.cpu;

import static java.lang.foreign.ValueLayout.JAVA_FLOAT;

import dev.tilework.internal.number.ElementType;
import java.lang.foreign.MemorySegment;

/**
 * Rows of elements in small Java arrays, which is the form that the JIT vectorises with no flags. Between passes the elements
 * lie in the one array that {@link #memory} gives for their type; a pass may use the others as it likes.
 */
final class Tile {
    /** The arrays that a chain of passes touches fit the first-level cache. */
    static final int ELEMENTS = 2048;

    /** One short loop over the first {@code count} elements. A longer one would not be vectorised. */
    interface Pass {
        void run(Tile tile, int count);
    }

    final byte[] bytes = new byte[ELEMENTS];
    final short[] shorts = new short[ELEMENTS];
    final int[] ints = new int[ELEMENTS];
    final long[] longs = new long[ELEMENTS];
    final float[] floats = new float[ELEMENTS];
    final double[] doubles = new double[ELEMENTS];

    private final MemorySegment byteMemory = MemorySegment.ofArray(bytes);
    private final MemorySegment shortMemory = MemorySegment.ofArray(shorts);
    private final MemorySegment intMemory = MemorySegment.ofArray(ints);
    private final MemorySegment longMemory = MemorySegment.ofArray(longs);
    private final MemorySegment floatMemory = MemorySegment.ofArray(floats);
    private final MemorySegment doubleMemory = MemorySegment.ofArray(doubles);

    int rows;
    int columns;

    /** Element (row, column) takes a scale's entry {@code firstEntry + row * entryDown + column * entryAlong}. */
    int firstEntry;

    int entryDown;
    int entryAlong;

    void shape(int height, int width) {
        rows = height;
        columns = width;
    }

    void entries(long first, long down, long along) {
        firstEntry = (int) first;
        entryDown = rows == 1 ? 0 : (int) down;
        entryAlong = (int) along;
    }

    /** 4-bit elements take a byte each, and 16-bit floats are their bits. */
    MemorySegment memory(ElementType type) {
        return switch (type.bits()) {
            case 64 -> type.format() == null ? longMemory : doubleMemory;
            case 32 -> type.format() == null ? intMemory : floatMemory;
            case 16 -> shortMemory;
            default -> byteMemory;
        };
    }

    /** A bulk copy reinterprets at the cache's speed, where a loop with {@code floatToRawIntBits} is not vectorised. */
    void floatsToBits(int count) {
        MemorySegment.copy(floats, 0, intMemory, JAVA_FLOAT, 0, count);
    }

    void bitsToFloats(int count) {
        MemorySegment.copy(intMemory, JAVA_FLOAT, 0, floats, 0, count);
    }
}
