package dev.tilework.internal.cpu;

import static java.lang.foreign.ValueLayout.JAVA_BYTE;

import dev.tilework.internal.number.ElementType;
import java.lang.foreign.MemorySegment;

/** Loads and stores a tile. Its first element is {@code at} elements into an operand, and the strides count elements too. */
final class TileMemory {
    /** Shorter rows go through native scratch, where a loop moves them faster than one library copy each. */
    private static final int BULK_ROW_BYTES = 128;

    private TileMemory() {}

    static void load(Tile tile, ElementType type, Task task, int operand, long at, long down, long along) {
        MemorySegment source = task.memory(operand);
        if (type.bits() < 8) {
            loadHalves(tile, source, 2 * task.offset(operand) + at, down, along);
            return;
        }
        int size = type.wholeBytes();
        long from = task.offset(operand) + at * size;
        long rowBytes = (long) tile.columns * size;
        if (isOneRun(tile, down, along)) {
            MemorySegment.copy(source, from, tile.memory(type), 0, tile.rows * rowBytes);
        } else if (along == 1 && rowBytes >= BULK_ROW_BYTES) {
            RowLoops.bulk(source, from, down * size, tile.memory(type), 0, rowBytes, rowBytes, tile.rows);
        } else {
            MemorySegment staged = task.scratch().input;
            copy(tile, size, task, source, from, down, along, staged, 0, tile.columns, 1);
            MemorySegment.copy(staged, 0, tile.memory(type), 0, tile.rows * rowBytes);
        }
    }

    static void store(Tile tile, ElementType type, Task task, int operand, long at, long down, long along) {
        MemorySegment target = task.memory(operand);
        if (type.bits() < 8) {
            storeHalves(tile, target, task.offset(operand) + at / 2, down / 2);
            return;
        }
        int size = type.wholeBytes();
        long to = task.offset(operand) + at * size;
        long rowBytes = (long) tile.columns * size;
        if (isOneRun(tile, down, along)) {
            MemorySegment.copy(tile.memory(type), 0, target, to, tile.rows * rowBytes);
        } else if (along == 1 && rowBytes >= BULK_ROW_BYTES) {
            RowLoops.bulk(tile.memory(type), 0, rowBytes, target, to, down * size, rowBytes, tile.rows);
        } else {
            MemorySegment staged = task.scratch().output;
            MemorySegment.copy(tile.memory(type), 0, staged, 0, tile.rows * rowBytes);
            copy(tile, size, task, staged, 0, tile.columns, 1, target, to, down, along);
        }
    }

    private static boolean isOneRun(Tile tile, long down, long along) {
        return (along == 1 || tile.columns == 1) && (tile.rows == 1 || down == tile.columns);
    }

    /** The loops run along the tile's longer side. */
    private static void copy(
            Tile tile,
            int size,
            Task task,
            MemorySegment source,
            long from,
            long fromDown,
            long fromAlong,
            MemorySegment target,
            long to,
            long toDown,
            long toAlong) {
        Rows rows = new Rows(task, 0);
        if (fromAlong == 1 && toAlong == 1) {
            rows.copy(source, from, fromDown * size, target, to, toDown * size, (long) tile.columns * size, tile.rows);
        } else if (tile.columns >= tile.rows) {
            for (long row = 0; row < tile.rows; row++) {
                rows.copy(
                        source,
                        from + row * fromDown * size,
                        fromAlong * size,
                        target,
                        to + row * toDown * size,
                        toAlong * size,
                        size,
                        tile.columns);
            }
        } else {
            for (long column = 0; column < tile.columns; column++) {
                rows.copy(
                        source,
                        from + column * fromAlong * size,
                        fromDown * size,
                        target,
                        to + column * toAlong * size,
                        toDown * size,
                        size,
                        tile.rows);
            }
        }
    }

    private static void loadHalves(Tile tile, MemorySegment source, long first, long down, long along) {
        for (int row = 0, i = 0; row < tile.rows; row++) {
            for (int column = 0; column < tile.columns; column++, i++) {
                long half = first + row * down + column * along;
                tile.bytes[i] = (byte) ((source.get(JAVA_BYTE, half >> 1) >> (4 * (half & 1))) & 0xF);
            }
        }
    }

    /** A region of 4-bit results has contiguous rows of whole bytes. */
    private static void storeHalves(Tile tile, MemorySegment target, long first, long downBytes) {
        for (int row = 0, i = 0; row < tile.rows; row++) {
            for (int pair = 0; pair < tile.columns / 2; pair++, i += 2) {
                target.set(
                        JAVA_BYTE, first + row * downBytes + pair, (byte) (tile.bytes[i] | (tile.bytes[i + 1] << 4)));
            }
        }
    }
}
