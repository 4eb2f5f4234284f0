package dev.tilework.internal.cpu.convert;

import static java.lang.foreign.ValueLayout.JAVA_BYTE;

import dev.tilework.internal.cpu.rows.RowMover;
import dev.tilework.internal.cpu.tile.Tile;
import dev.tilework.internal.cpu.walk.Copier;
import dev.tilework.internal.number.ElementType;
import java.lang.foreign.MemorySegment;

/** Moves a tile from its source, or to its target. */
public final class TileSide {
    /** A loop along fewer columns spends its time starting. */
    static final int NARROW = 16;

    private final ElementType type;
    private final int size;
    private final long down;
    private final long along;
    private final int fullColumns;
    private final boolean loads;

    /** Moves whole rows if they are contiguous, and else the elements of a row or, in a narrow tile, of a column. */
    private final RowMover mover;

    private final boolean byColumns;

    /** {@code down} and {@code along} are the strides outside the tile. Most tiles have {@code fullColumns} columns. */
    public TileSide(ElementType type, long down, long along, int fullRows, int fullColumns, boolean loads) {
        this.type = type;
        this.down = down;
        this.along = along;
        this.fullColumns = fullColumns;
        this.loads = loads;
        size = type.wholeBytes();
        long rowBytes = (long) fullColumns * size;
        byColumns = along != size && fullRows > fullColumns && fullColumns < NARROW;
        long outer = along == size || byColumns ? down : along;
        long inner = along == size || byColumns ? rowBytes : size;
        mover = new RowMover(
                along == size ? rowBytes : size,
                loads ? outer : inner,
                loads ? inner : outer,
                along == size || byColumns ? fullRows : fullColumns);
    }

    public void move(Tile tile, int rows, int columns, MemorySegment memory, long at) {
        MemorySegment own = tile.memory(type);
        long rowBytes = (long) columns * size;
        if (type.bits() < 8) {
            if (loads) {
                loadHalves(tile.bytes, rows, columns, memory, at);
            } else {
                storeHalves(tile.bytes, own, rows, columns, memory, at);
            }
        } else if (along == size && (rows == 1 || down == rowBytes)) {
            run(own, 0, memory, at, rows * rowBytes);
        } else if (along == size && columns == fullColumns) {
            pieces(own, 0, memory, at, rows);
        } else if (along == size) {
            for (int row = 0; row < rows; row++) {
                run(own, row * rowBytes, memory, at + row * down, rowBytes);
            }
        } else if (byColumns) {
            for (long column = 0; column < columns; column++) {
                pieces(own, column * size, memory, at + column * along, rows);
            }
        } else {
            for (int row = 0; row < rows; row++) {
                pieces(own, row * rowBytes, memory, at + row * down, columns);
            }
        }
    }

    private void run(MemorySegment tile, long inTile, MemorySegment memory, long at, long bytes) {
        if (loads) {
            Copier.copy(memory, at, tile, inTile, bytes);
        } else {
            Copier.copy(tile, inTile, memory, at, bytes);
        }
    }

    private void pieces(MemorySegment tile, long inTile, MemorySegment memory, long at, int count) {
        if (loads) {
            mover.copy(memory, at, tile, inTile, count);
        } else {
            mover.copy(tile, inTile, memory, at, count);
        }
    }

    private void loadHalves(byte[] codes, int rows, int columns, MemorySegment memory, long at) {
        for (int row = 0, i = 0; row < rows; row++) {
            for (int column = 0; column < columns; column++, i++) {
                long half = at + row * down + column * along;
                codes[i] = (byte) ((memory.get(JAVA_BYTE, half >> 1) >> (4 * (half & 1))) & 0xF);
            }
        }
    }

    /** A target of 4-bit elements has contiguous rows of whole bytes. */
    private void storeHalves(byte[] codes, MemorySegment tile, int rows, int columns, MemorySegment memory, long at) {
        for (int i = 0; i < rows * columns / 2; i++) {
            codes[i] = (byte) (codes[2 * i] | (codes[2 * i + 1] << 4));
        }
        for (long row = 0; row < rows; row++) {
            Copier.copy(tile, row * columns / 2, memory, (at + row * down) >> 1, columns / 2);
        }
    }
}
