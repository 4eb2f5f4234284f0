package dev.tilework.internal.cpu.tile;

import dev.tilework.internal.cpu.jit.CastLoops;
import dev.tilework.internal.cpu.jit.Copier;
import dev.tilework.internal.cpu.jit.ScaleLoops;
import dev.tilework.internal.move.Dim;
import dev.tilework.internal.move.RunArguments;
import dev.tilework.internal.move.Step;
import dev.tilework.internal.number.ElementType;
import dev.tilework.internal.number.Scaling;
import java.lang.foreign.MemorySegment;

/**
 * The pass of a scale. Constants for every element take up the first-level cache, so the loop that reads them also does
 * a cast that comes just before, and saves a pass.
 */
public final class ScalePass implements Tile.Pass {
    /**
     * If each row has one entry, rows this long are faster scaled one by one than with a constant spread to every
     * element.
     */
    private static final int LONG_ROW = 32;

    private final Step.Scale scale;
    private final ElementType from;
    private final ElementType to;

    /** Null if there is no cast. */
    private final CastLoops.CastLoop cast;

    /** Indexed by the bits of {@link Scaling#varying} and {@link ScaleLoops#NO_MEAN}. Threads may race to fill these in. */
    private final ScaleLoops.ScaleLoop[] loops = new ScaleLoops.ScaleLoop[2 * ScaleLoops.NO_MEAN];

    /** {@code from} is the type that the scale works in, or one whose cast to it the JIT vectorises. */
    ScalePass(Step.Scale scale, ElementType from) {
        this.scale = scale;
        this.from = from;
        to = scale.isWide() ? ElementType.FLOAT64 : ElementType.FLOAT32;
        cast = from.equals(to) ? null : CastLoops.of(new Step.Cast(from, to), to);
    }

    @Override
    public void run(Tile tile, int count) {
        Scaling scaling = scale.scaling(tile.arguments);
        boolean alike = (tile.entryDown | tile.entryAlong) == 0 || scaling.varying() == 0;
        if (alike || (tile.entryAlong == 0 && tile.columns >= LONG_ROW)) {
            if (cast != null) {
                cast.run(tile.array(from), tile.array(to), count);
            }
            byRows(scaling, scale.isWide(), alike, tile, count);
        } else {
            loop(scaling).run(tile.array(from), 0, tile.array(to), spread(scaling, tile), count);
        }
    }

    /**
     * Scales dense rows that all use the entries of the tile's one row, so the loop and its constants are found only
     * once. A Java array is read in place. The dim's strides count bytes.
     */
    public void runRows(
            Tile tile,
            RunArguments arguments,
            MemorySegment source,
            long at,
            MemorySegment target,
            long into,
            Dim down) {
        Scaling scaling = scale.scaling(arguments);
        ScaleLoops.ScaleLoop loop = loop(scaling);
        Object[] parts = spread(scaling, tile);
        long size = from.wholeBytes();
        Object array = source.heapBase().orElse(source);
        long first = source.address() + at;
        // Between two arrays of one type, the JIT vectorises only a loop that reads and writes the same index.
        boolean inPlace =
                cast != null && array.getClass() == tile.array(from).getClass() && (first | down.source()) % size == 0;
        MemorySegment staged = tile.memory(from);
        MemorySegment results = tile.memory(to);
        Copier.CopyLoop load = Copier.between(source, staged, (int) down.extent());
        Copier.CopyLoop store = Copier.between(results, target, (int) down.extent());
        Object read = inPlace ? array : tile.array(from);
        Object written = tile.array(to);
        int shift = Long.numberOfTrailingZeros(size);
        for (long row = 0; row < down.extent(); row++) {
            if (!inPlace) {
                load.copy(source, at + row * down.source(), 0, staged, 0, 0, tile.columns * size, 1);
            }
            loop.run(read, inPlace ? (int) ((first + row * down.source()) >> shift) : 0, written, parts, tile.columns);
            store.copy(results, 0, 0, target, into + row * down.target(), 0, to.bytes(tile.columns), 1);
        }
    }

    private ScaleLoops.ScaleLoop loop(Scaling scaling) {
        boolean noMean = (scaling.varying() & 1) == 0 && scaling.bits(0, true) == 0;
        int form = scaling.varying() | (noMean ? ScaleLoops.NO_MEAN : 0);
        ScaleLoops.ScaleLoop loop = loops[form];
        if (loop == null) {
            loop = ScaleLoops.of(from, to, form);
            loops[form] = loop;
        }
        return loop;
    }

    private Object[] spread(Scaling scaling, Tile tile) {
        return scale.isWide()
                ? tile.doubleScale.spread(scaling.doubleParts(), tile, () -> new double[3][Tile.LENGTH])
                : tile.floatScale.spread(scaling.floatParts(), tile, () -> new float[3][Tile.LENGTH]);
    }

    private static void byRows(Scaling scaling, boolean wide, boolean alike, Tile tile, int count) {
        int length = alike ? count : tile.columns;
        for (int at = 0, row = 0; at < count; at += length, row = row + 1 == tile.rows ? 0 : row + 1) {
            int entry = scaling.entries() == 1 ? 0 : tile.firstEntry + row * tile.entryDown;
            if (wide) {
                double[][] parts = scaling.doubleParts();
                uniform(tile.doubles, at, at + length, parts[0][entry], parts[1][entry], parts[2][entry]);
            } else {
                float[][] parts = scaling.floatParts();
                uniform(tile.floats, at, at + length, parts[0][entry], parts[1][entry], parts[2][entry]);
            }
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
}
