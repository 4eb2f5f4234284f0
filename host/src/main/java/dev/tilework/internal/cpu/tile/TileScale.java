package dev.tilework.internal.cpu.tile;

import dev.tilework.internal.number.Scaling;
import java.util.Arrays;
import java.util.function.Supplier;

/**
 * The pass of a scale. Where the elements of a tile have different entries, it first spreads their means, factors and
 * shifts, so that its loop needs no index arithmetic. Tiles in a row mostly need the same ones, which are then kept.
 *
 * @param <A> an array of floats or of doubles
 */
final class TileScale<A> {
    /** Rows this long, if each has one entry, are scaled one by one faster than their entries are spread. */
    private static final int LONG_ROW = 32;

    private A[] constants;
    private A[] spread;
    private int[] layout;

    static void apply(Scaling scaling, boolean wide, Tile tile, int count) {
        boolean alike = scaling.entries() == 1 || (tile.entryDown | tile.entryAlong) == 0;
        if (alike || (tile.entryAlong == 0 && tile.columns >= LONG_ROW)) {
            int length = alike ? count : tile.columns;
            int entry = scaling.entries() == 1 ? 0 : tile.firstEntry;
            for (int at = 0; at < count; at += length, entry += tile.entryDown) {
                if (wide) {
                    double[][] parts = scaling.doubleParts();
                    uniform(tile.doubles, at, at + length, parts[0][entry], parts[1][entry], parts[2][entry]);
                } else {
                    float[][] parts = scaling.floatParts();
                    uniform(tile.floats, at, at + length, parts[0][entry], parts[1][entry], parts[2][entry]);
                }
            }
        } else if (wide) {
            double[][] each = tile.doubleScale.spread(scaling.doubleParts(), tile, () -> new double[3][Tile.LENGTH]);
            varied(tile.doubles, count, each[0], each[1], each[2]);
        } else {
            float[][] each = tile.floatScale.spread(scaling.floatParts(), tile, () -> new float[3][Tile.LENGTH]);
            varied(tile.floats, count, each[0], each[1], each[2]);
        }
    }

    private static void uniform(float[] values, int from, int to, float mean, float scale, float shift) {
        for (int i = from; i < to; i++) {
            values[i] = Math.fma(values[i] - mean, scale, shift);
        }
    }

    private static void uniform(double[] values, int from, int to, double mean, double scale, double shift) {
        for (int i = from; i < to; i++) {
            values[i] = Math.fma(values[i] - mean, scale, shift);
        }
    }

    private static void varied(float[] values, int count, float[] means, float[] scales, float[] shifts) {
        for (int i = 0; i < count; i++) {
            values[i] = Math.fma(values[i] - means[i], scales[i], shifts[i]);
        }
    }

    private static void varied(double[] values, int count, double[] means, double[] scales, double[] shifts) {
        for (int i = 0; i < count; i++) {
            values[i] = Math.fma(values[i] - means[i], scales[i], shifts[i]);
        }
    }

    private A[] spread(A[] parts, Tile tile, Supplier<A[]> maker) {
        int[] wanted = {tile.rows, tile.columns, tile.firstEntry, tile.entryDown, tile.entryAlong};
        spread = spread == null ? maker.get() : spread;
        if (parts != constants || !Arrays.equals(layout, wanted)) {
            constants = parts;
            layout = wanted;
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
                for (int count = tile.rows * tile.columns; done < count; done *= 2) {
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
