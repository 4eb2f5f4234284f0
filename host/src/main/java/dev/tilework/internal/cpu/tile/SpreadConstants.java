package dev.tilework.internal.cpu.tile;

import java.util.Arrays;
import java.util.function.Supplier;

/**
 * A scale's means, factors and shifts, repeated for each element of a tile so that its loop needs no index arithmetic.
 * Consecutive tiles mostly need the same ones, so the last are cached.
 *
 * @param <A> an array of floats or of doubles
 */
final class SpreadConstants<A> {

    private A[] constants;
    private A[] spread;
    private final int[] layout = new int[6];
    private final int[] wanted = new int[layout.length];

    A[] spread(A[] parts, Tile tile, Supplier<A[]> maker) {
        wanted[0] = tile.planes;
        wanted[1] = tile.rows;
        wanted[2] = tile.columns;
        wanted[3] = tile.firstEntry;
        wanted[4] = tile.entryDown;
        wanted[5] = tile.entryAlong;
        spread = spread == null ? maker.get() : spread;
        if (parts != constants || !Arrays.equals(layout, wanted)) {
            constants = parts;
            System.arraycopy(wanted, 0, layout, 0, layout.length);
            for (int part = 0; part < parts.length; part++) {
                int done = 0;
                for (int row = 0; row < (tile.entryDown == 0 ? 1 : tile.rows); row++, done += tile.columns) {
                    gather(
                            parts[part],
                            tile.firstEntry + row * tile.entryDown,
                            tile.entryAlong,
                            spread[part],
                            done,
                            tile.columns);
                }
                for (int count = tile.count(); done < count; done *= 2) {
                    System.arraycopy(spread[part], 0, spread[part], done, Math.min(done, count - done));
                }
            }
        }
        return spread;
    }

    private static void gather(Object entries, int first, int stride, Object elements, int at, int count) {
        if (stride == 1) {
            System.arraycopy(entries, first, elements, at, count);
        } else if (entries instanceof float[] floats && elements instanceof float[] each) {
            for (int i = 0; i < count; i++) {
                each[at + i] = floats[first + i * stride];
            }
        } else {
            for (int i = 0; i < count; i++) {
                ((double[]) elements)[at + i] = ((double[]) entries)[first + i * stride];
            }
        }
    }
}
