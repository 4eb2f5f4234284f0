package dev.tilework.internal.cpu.tile;

import dev.tilework.internal.move.Step;

/**
 * A scale's mean, factor and shift for each element of a tile, so that its loop needs no index arithmetic. Tiles in a row
 * mostly need the same ones, which are then kept.
 *
 * @param <A> an array of floats or of doubles
 */
final class TileScale<A> {
    interface Setter<A> {
        void set(A array, int index, double value);
    }

    private final A[] arrays;
    private final Setter<A> setter;
    private Step.Scale step;
    private int firstEntry;
    private int entryDown;
    private int entryAlong;
    private int columns;
    private int rows;

    TileScale(A[] arrays, Setter<A> setter) {
        this.arrays = arrays;
        this.setter = setter;
    }

    /** The means, the factors and the shifts. */
    A[] of(Step.Scale scale, Tile tile) {
        boolean kept = tile.rows <= rows
                && tile.columns == columns
                && tile.firstEntry == firstEntry
                && tile.entryDown == entryDown
                && tile.entryAlong == entryAlong
                && scale.constants() == step.constants();
        if (!kept) {
            step = scale;
            firstEntry = tile.firstEntry;
            entryDown = tile.entryDown;
            entryAlong = tile.entryAlong;
            columns = tile.columns;
            rows = tile.rows;
            for (int part = 0; part < arrays.length; part++) {
                spread(arrays[part], part);
            }
        }
        return arrays;
    }

    private void spread(A array, int part) {
        int done = 0;
        for (int row = 0; row < (entryDown == 0 ? 1 : rows); row++) {
            for (int column = 0; column < columns; column++) {
                setter.set(
                        array,
                        done++,
                        step.constants()[3 * (firstEntry + row * entryDown + column * entryAlong) + part]);
            }
        }
        for (; done < rows * columns; done *= 2) {
            System.arraycopy(array, 0, array, done, Math.min(done, rows * columns - done));
        }
    }
}
