package dev.tilework.internal.cpu.resample;

import dev.tilework.internal.cpu.tile.Tile;
import dev.tilework.internal.image.Rounding;

/** Sums of bytes, in fixed point. */
final class ByteSums implements Sums<int[]> {
    private static final int[] ZEROS = new int[LENGTH];

    @Override
    public int[] newLine() {
        return new int[LENGTH];
    }

    @Override
    public int[] nothing() {
        return ZEROS;
    }

    @Override
    public int[] of(Tile tile) {
        return tile.ints;
    }

    @Override
    public int bitsAfter(Rounding across) {
        return across.most() == 255 ? Byte.SIZE : Short.SIZE;
    }

    /** No value is negative: only filters with few taps give negative sums, and {@link AcrossRows} packs none. */
    @Override
    public void pack(int[] line, int shift, boolean keeps, int[] words, int count) {
        int[] lower = keeps ? words : ZEROS;
        for (int i = 0; i < count; i++) {
            words[i] = lower[i] | (line[i] << shift);
        }
    }

    @Override
    public void unpack(int[] words, int shift, int bits, int[] line, int count) {
        int mask = (1 << bits) - 1;
        for (int i = 0; i < count; i++) {
            line[i] = (words[i] >> shift) & mask;
        }
    }

    @Override
    public void addPixels(
            int[] prior,
            Pixels pixels,
            int channel,
            int[] firstWeights,
            int[] secondWeights,
            int[] sum,
            int count,
            Rounding rounding) {
        int shift = pixels.shifts[channel];
        if (rounding == Rounding.OPENCV_ACROSS) {
            twoPixels(pixels.first, pixels.second, shift, firstWeights, secondWeights, sum, count);
            return;
        }
        addTwoPixels(prior, pixels.first, pixels.second, shift, firstWeights, secondWeights, sum, count);
        finish(sum, count, rounding);
    }

    @Override
    public void addLines(
            int[] prior,
            int[] a,
            int[] b,
            int[] c,
            int[] d,
            int[] weights,
            int taps,
            int[] sum,
            int count,
            Rounding rounding) {
        if (rounding == Rounding.OPENCV_DOWN) {
            twoLines(a, b, weights[0], weights[1], sum, count);
            return;
        }
        if (taps <= 2) {
            addTwo(prior, a, b, weights[0], weights[1], sum, count);
        } else {
            addFour(prior, a, b, c, d, weights, sum, count);
        }
        finish(sum, count, rounding);
    }

    /** OpenCV's linear filter has only two taps, and its sums cannot leave their range. */
    private static void twoPixels(
            int[] first, int[] second, int shift, int[] firstWeights, int[] secondWeights, int[] sum, int count) {
        for (int i = 0; i < count; i++) {
            sum[i] = (((first[i] >> shift) & 0xFF) * firstWeights[i] + ((second[i] >> shift) & 0xFF) * secondWeights[i])
                    >> 4;
        }
    }

    private static void twoLines(int[] first, int[] second, int firstWeight, int secondWeight, int[] sum, int count) {
        for (int i = 0; i < count; i++) {
            sum[i] = (((first[i] * firstWeight) >> 16) + ((second[i] * secondWeight) >> 16) + 2) >> 2;
        }
    }

    private static void addTwoPixels(
            int[] prior,
            int[] first,
            int[] second,
            int shift,
            int[] firstWeights,
            int[] secondWeights,
            int[] sum,
            int count) {
        for (int i = 0; i < count; i++) {
            sum[i] = prior[i]
                    + ((first[i] >> shift) & 0xFF) * firstWeights[i]
                    + ((second[i] >> shift) & 0xFF) * secondWeights[i];
        }
    }

    private static void addTwo(
            int[] prior, int[] first, int[] second, int firstWeight, int secondWeight, int[] sum, int count) {
        for (int i = 0; i < count; i++) {
            sum[i] = prior[i] + first[i] * firstWeight + second[i] * secondWeight;
        }
    }

    private static void addFour(int[] prior, int[] a, int[] b, int[] c, int[] d, int[] weights, int[] sum, int count) {
        int ofA = weights[0];
        int ofB = weights[1];
        int ofC = weights[2];
        int ofD = weights[3];
        for (int i = 0; i < count; i++) {
            sum[i] = prior[i] + a[i] * ofA + b[i] * ofB + c[i] * ofC + d[i] * ofD;
        }
    }

    private static void finish(int[] sum, int count, Rounding rounding) {
        if (rounding != null) {
            round(sum, count, rounding.half(), rounding.shift(), rounding.least(), rounding.most());
        }
    }

    private static void round(int[] sum, int count, int half, int shift, int least, int most) {
        for (int i = 0; i < count; i++) {
            sum[i] = Math.min(Math.max((sum[i] + half) >> shift, least), most);
        }
    }
}
