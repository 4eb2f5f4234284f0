package dev.tilework.internal.cpu.resample;

import dev.tilework.internal.cpu.tile.Tile;
import dev.tilework.internal.image.Rounding;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.util.Arrays;
import java.util.List;

/** Sums of floats: one fused multiply-add for each nonzero weight, in the order of the taps, as on a GPU. */
final class FloatSums implements Sums<float[]> {
    /** Adding to -0 changes no value, and no sign of a zero. */
    private static final float[] NEGATIVE_ZEROS = new float[LENGTH];

    static {
        Arrays.fill(NEGATIVE_ZEROS, -0f);
    }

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
    public void pack(float[] line, int shift, int[] words, int count) {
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
        int[] first = pixels.first;
        int[] second = pixels.second;
        for (int i = 0; i < count; i++) {
            sum[i] = add(add(prior[i], first[i], firstWeights[i]), second[i], secondWeights[i]);
        }
    }

    private static float add(float sum, int value, int weight) {
        return weight == 0 ? sum : Math.fma(Float.intBitsToFloat(value), Float.intBitsToFloat(weight), sum);
    }

    @Override
    public void addLines(
            float[] prior, List<float[]> lines, int[] weights, int taps, float[] sum, int count, Rounding rounding) {
        for (int tap = 0; tap < taps; tap += 2) {
            addTwo(
                    tap == 0 ? prior : sum,
                    counted(lines, weights, tap),
                    counted(lines, weights, tap + 1),
                    Float.intBitsToFloat(weights[tap]),
                    Float.intBitsToFloat(weights[tap + 1]),
                    sum,
                    count);
        }
    }

    private static float[] counted(List<float[]> lines, int[] weights, int tap) {
        return weights[tap] == 0 ? NEGATIVE_ZEROS : lines.get(tap);
    }

    private static void addTwo(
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
