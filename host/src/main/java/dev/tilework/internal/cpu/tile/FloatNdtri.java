package dev.tilework.internal.cpu.tile;

import static dev.tilework.internal.number.NdtriCoefficients.FLOAT_CENTRE;
import static dev.tilework.internal.number.NdtriCoefficients.FLOAT_CENTRE_ORIGIN;
import static dev.tilework.internal.number.NdtriCoefficients.FLOAT_LOG;
import static dev.tilework.internal.number.NdtriCoefficients.FLOAT_TAIL;
import static dev.tilework.internal.number.NdtriCoefficients.FLOAT_TAIL_DEGREE;

import dev.tilework.internal.cpu.jit.Copier;
import dev.tilework.internal.number.NdtriMath;
import java.lang.foreign.MemorySegment;
import java.util.Arrays;

/**
 * {@link NdtriMath#of(float)} on a tile, with the same bits, in loops that are short enough to be vectorised. The centre's formula
 * runs on every element. A few elements in a tail are then done again one by one, and many by the tails' own loops.
 */
final class FloatNdtri {
    /** The tails' vector loops are faster once about one element in this many is in a tail. */
    static final int MANY_TAILS = 8;

    private static final int LEAST_CENTRAL = Float.floatToRawIntBits(NdtriMath.FLOAT_LEAST_CENTRAL);
    private static final int MOST_CENTRAL = Float.floatToRawIntBits(0.25f);
    private static final int ONE = Float.floatToRawIntBits(1);

    private static final Terms LOG = Terms.of(i -> FLOAT_LOG[i]);
    private static final Terms CENTRE = Terms.of(i -> FLOAT_CENTRE[i]);

    private final float[] results = new float[Tile.LENGTH];
    private final float[] logarithms = new float[Tile.LENGTH];
    private final MemorySegment bits = MemorySegment.ofArray(logarithms);
    private final float[] roots = new float[Tile.LENGTH];
    private final float[] offsets = new float[Tile.LENGTH];
    private final float[] candidates = new float[Tile.LENGTH];

    static void apply(Tile tile, int count) {
        tile.floatNdtri = tile.floatNdtri == null ? new FloatNdtri() : tile.floatNdtri;
        tile.floatNdtri.run(tile, count);
    }

    private void run(Tile tile, int count) {
        float[] values = tile.floats;
        products(tile, 1, count);
        int tails = markTails(tile.ints, tile.marks, count);
        if (tails < count) {
            logarithms(tile.ints, -2 - FLOAT_CENTRE_ORIGIN, count);
            centres(values, count);
        } else {
            Arrays.fill(results, 0, count, 0);
        }
        boolean done = (tails - MANY_TAILS) * MANY_TAILS > count && tails(tile, count);
        for (int i = done || tails == 0 ? 0 : tile.listMarked(count); --i >= 0; ) {
            results[tile.marks[i]] = NdtriMath.of(values[tile.marks[i]]);
        }
        System.arraycopy(results, 0, values, 0, count);
    }

    /** Computes p(1 - p) times a scale, and leaves the products' bits in the tile's ints. */
    private void products(Tile tile, float scale, int count) {
        for (int i = 0; i < count; i++) {
            logarithms[i] = Math.fma(-tile.floats[i], tile.floats[i], tile.floats[i]) * scale;
        }
        Copier.copy(bits, 0, tile.memories[Tile.INTS], 0, (long) count * Float.BYTES);
    }

    private static int markTails(int[] products, int[] marks, int count) {
        int tails = 0;
        for (int i = 0; i < count; i++) {
            marks[i] = (products[i] | (products[i] - LEAST_CENTRAL) | (MOST_CENTRAL - products[i])) >>> 31;
            tails += marks[i];
        }
        return tails;
    }

    private void logarithms(int[] products, float plus, int count) {
        float highest = FLOAT_LOG[8];
        for (int i = 0; i < count; i++) {
            int exponent = (products[i] - NdtriMath.FLOAT_MANTISSA_START) >> 23;
            // The mantissa less 1, with no move of bits into a float. A step above 1 is twice a step below it.
            int steps = products[i] - (exponent << 23) - ONE;
            float f = (float) (steps + Math.max(steps, 0)) * 0x1p-24f;
            logarithms[i] = Math.fma(f, LOG.after(highest, f), plus - (float) exponent);
        }
    }

    private void centres(float[] values, int count) {
        float k8 = FLOAT_CENTRE[8];
        float k9 = FLOAT_CENTRE[9];
        for (int i = 0; i < count; i++) {
            float factor = CENTRE.after(Math.fma(k9, logarithms[i], k8), logarithms[i]);
            results[i] = Math.fma(values[i], factor, -0.5f * factor);
        }
    }

    /**
     * Evaluates each polynomial of the tail that some element may need, and keeps its results for the elements past its
     * start. Returns false if a p is outside (0, 1).
     */
    private boolean tails(Tile tile, int count) {
        products(tile, 0x1p24f, count);
        int least = tile.least(1, count) >> 23;
        int most = -tile.least(-1, count) >> 23;
        if (least <= 0 || most > 149) {
            return false;
        }
        logarithms(tile.ints, 22, count);
        for (int i = 0; i < count; i++) {
            roots[i] = (float) Math.sqrt(logarithms[i]) * tile.marks[i];
        }
        float start = 0;
        for (int piece = 0; piece < FLOAT_TAIL.length; start = FLOAT_TAIL[piece], piece += FLOAT_TAIL_DEGREE + 3) {
            // A logarithm is 149 less the product's exponent field, or up to 1 less.
            if (start * start <= 150 - least && FLOAT_TAIL[piece] * FLOAT_TAIL[piece] >= 147 - most) {
                piece(piece, tile.floats, count);
                take(start, count);
            }
        }
        return true;
    }

    private void piece(int piece, float[] p, int count) {
        Terms terms = Terms.of(i -> i < FLOAT_TAIL_DEGREE ? FLOAT_TAIL[piece + 3 + i] : 0);
        float origin = FLOAT_TAIL[piece + 1];
        double constant = FLOAT_TAIL[piece + 2];
        for (int i = 0; i < count; i++) {
            offsets[i] = Math.fma(Math.fma(-roots[i], roots[i], logarithms[i]), 0.5f / origin, roots[i] - origin);
            candidates[i] = terms.after(0, offsets[i]);
        }
        for (int i = 0; i < count; i++) {
            candidates[i] = (float) ((p[i] - 0.5) * (constant + (double) offsets[i] * candidates[i]));
        }
    }

    /** Chooses by arithmetic, which is exact while both are finite. A branch would not be vectorised. */
    private void take(float start, int count) {
        for (int i = 0; i < count; i++) {
            float sign = Math.signum(roots[i] - start);
            float taken = 0.5f * sign * (sign + 1);
            results[i] = Math.fma(taken, candidates[i], (1 - taken) * results[i]);
        }
    }
}
