package dev.tilework.internal.cpu.tile;

import java.util.Arrays;

/**
 * A scale's mean, factor and shift for each element of a tile, so that its loop needs no index arithmetic. Tiles in a row
 * mostly need the same ones, which are then kept.
 *
 * @param <A> an array of floats or of doubles
 */
final class TileScale<A> {
    private interface Gather<A> {
        void gather(A entries, int first, int stride, A elements, int at, int count);
    }

    private final A[] arrays;
    private final Gather<A> gather;
    private A[] constants;
    private int firstEntry;
    private int entryDown;
    private int entryAlong;
    private int columns;
    private int rows;

    private TileScale(A[] arrays, Gather<A> gather) {
        this.arrays = arrays;
        this.gather = gather;
    }

    static TileScale<float[]> ofFloats() {
        return new TileScale<>(new float[3][Tile.ELEMENTS], TileScale::floats);
    }

    static TileScale<double[]> ofDoubles() {
        return new TileScale<>(new double[3][Tile.ELEMENTS], TileScale::doubles);
    }

    /** From the means, the factors and the shifts of the entries, those of the tile's elements. */
    A[] of(A[] ofEntries, Tile tile) {
        boolean kept = tile.rows <= rows
                && tile.columns == columns
                && tile.firstEntry == firstEntry
                && tile.entryDown == entryDown
                && tile.entryAlong == entryAlong
                && ofEntries == constants;
        if (!kept) {
            constants = ofEntries;
            firstEntry = tile.firstEntry;
            entryDown = tile.entryDown;
            entryAlong = tile.entryAlong;
            columns = tile.columns;
            rows = tile.rows;
            for (int part = 0; part < arrays.length; part++) {
                spread(constants[part], arrays[part]);
            }
        }
        return arrays;
    }

    private void spread(A entries, A elements) {
        int done = 0;
        for (int row = 0; row < (entryDown == 0 ? 1 : rows); row++, done += columns) {
            int first = firstEntry + row * entryDown;
            if (entryAlong == 1) {
                System.arraycopy(entries, first, elements, done, columns);
            } else {
                gather.gather(entries, first, entryAlong, elements, done, columns);
            }
        }
        for (; done < rows * columns; done *= 2) {
            System.arraycopy(elements, 0, elements, done, Math.min(done, rows * columns - done));
        }
    }

    private static void floats(float[] entries, int first, int stride, float[] elements, int at, int count) {
        if (stride == 0) {
            Arrays.fill(elements, at, at + count, entries[first]);
            return;
        }
        for (int i = 0; i < count; i++) {
            elements[at + i] = entries[first + i * stride];
        }
    }

    private static void doubles(double[] entries, int first, int stride, double[] elements, int at, int count) {
        if (stride == 0) {
            Arrays.fill(elements, at, at + count, entries[first]);
            return;
        }
        for (int i = 0; i < count; i++) {
            elements[at + i] = entries[first + i * stride];
        }
    }
}
