package dev.tilework.internal.cpu.resample;

import dev.tilework.internal.cpu.tile.Tile;
import dev.tilework.internal.image.Rounding;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.util.Arrays;

/** Sums of floats: one fused multiply-add for each nonzero weight, in the order of the taps, as on a GPU. */
final class FloatSums implements Sums<float[]> {
    /** Adding to -0 changes no value, and no sign of a zero. */
    private static final float[] NEGATIVE_ZEROS = new float[LENGTH];

    static {
        Arrays.fill(NEGATIVE_ZEROS, -0f);
    }

    private final float[] values = newLine();
    private final float[] weights = newLine();

    @Override
    public float[] newLine() {
        return new float[LENGTH];
    }

    @Override
    public float[] nothing() {
        return NEGATIVE_ZEROS;
    }

    @Override
    public float[] of(Tile tile) {
        return tile.floats;
    }

    @Override
    public int bitsAfter(Rounding across) {
        return Float.SIZE;
    }

    @Override
    public void pack(float[] line, int shift, boolean keeps, int[] words, int count) {
        MemorySegment.copy(line, 0, MemorySegment.ofArray(words), ValueLayout.JAVA_FLOAT, 0, count);
    }

    @Override
    public void unpack(int[] words, int shift, int bits, float[] line, int count) {
        MemorySegment.copy(MemorySegment.ofArray(words), ValueLayout.JAVA_FLOAT, 0, line, 0, count);
    }

    @Override
    public void addPixels(
            float[] prior,
            Pixels pixels,
            int channel,
            int[] firstWeights,
            int[] secondWeights,
            float[] sum,
            int count,
            Rounding rounding) {
        addWords(prior, pixels.first, firstWeights, sum, count);
        addWords(sum, pixels.second, secondWeights, sum, count);
    }

    private void addWords(float[] prior, int[] words, int[] weightBits, float[] sum, int count) {
        dropUnweighed(words, weightBits, count);
        unpack(words, 0, Float.SIZE, values, count);
        unpack(weightBits, 0, Float.SIZE, weights, count);
        addProducts(prior, values, weights, sum, count);
    }

    /** Replaces each word whose weight is 0 by -0, so that a NaN or an infinity there does not reach the sum. */
    private static void dropUnweighed(int[] words, int[] weightBits, int count) {
        for (int i = 0; i < count; i++) {
            int kept = (weightBits[i] | -weightBits[i]) >> 31;
            words[i] = (words[i] & kept) | (Integer.MIN_VALUE & ~kept);
        }
    }

    private static void addProducts(float[] prior, float[] values, float[] weights, float[] sum, int count) {
        for (int i = 0; i < count; i++) {
            sum[i] = Math.fma(values[i], weights[i], prior[i]);
        }
    }

    @Override
    public void addLines(
            float[] prior,
            float[] a,
            float[] b,
            float[] c,
            float[] d,
            int[] weights,
            int taps,
            float[] sum,
            int count,
            Rounding rounding) {
        addTwo(prior, a, b, weights[0], weights[1], sum, count);
        if (taps > 2) {
            addTwo(sum, c, d, weights[2], weights[3], sum, count);
        }
    }

    private static void addTwo(
            float[] prior, float[] first, float[] second, int firstBits, int secondBits, float[] sum, int count) {
        addProducts(
                prior,
                firstBits == 0 ? NEGATIVE_ZEROS : first,
                secondBits == 0 ? NEGATIVE_ZEROS : second,
                Float.intBitsToFloat(firstBits),
                Float.intBitsToFloat(secondBits),
                sum,
                count);
    }

    private static void addProducts(
            float[] prior,
            float[] first,
            float[] second,
            float firstWeight,
            float secondWeight,
            float[] sum,
            int count) {
        for (int i = 0; i < count; i++) {
            sum[i] = Math.fma(second[i], secondWeight, Math.fma(first[i], firstWeight, prior[i]));
        }
    }
}
