package dev.tilework.internal.image;

import java.util.Arrays;
import java.util.function.IntFunction;

/**
 * For each output along one axis, a range of source indices and their weights. Neither end of the ranges ever goes
 * backward. Going down, a range may reach one past the image, where the edge row is repeated. A weight of 0 stands for no
 * tap, so what lies under it never counts, NaN included.
 */
public final class Taps {
    private final int[] firsts;
    private final int[] ends;
    private final int width;
    private final int[] weights;
    private final Rounding rounding;
    private final int one;

    /** The outputs {@code start}, {@code start + step} and so on, of an axis that is resized from one length to another. */
    public record Definition(
            TapFilter filter, boolean isFloat, boolean isDown, int from, int to, int start, int step, int count) {}

    public Taps(Definition key) {
        rounding = key.filter.rounding(key.isDown);
        one = key.isFloat ? Float.floatToRawIntBits(1) : 1 << rounding.weightBits();
        firsts = new int[key.count];
        ends = new int[key.count];
        int[] origins = new int[key.count];
        int[][] rounded = new int[key.count][];
        IntFunction<TapFilter.Weights> filter = key.filter.along(key.from, key.to, key.isDown);
        for (int i = 0; i < key.count; i++) {
            TapFilter.Weights exact = filter.apply(key.start + i * key.step);
            origins[i] = exact.first();
            rounded[i] = round(exact.values(), key);
            trim(i, origins[i], rounded[i]);
        }
        int widest = 0;
        for (int i = key.count - 1; i >= 0; i--) {
            firsts[i] = Math.min(firsts[i], firsts[Math.min(i + 1, key.count - 1)]);
            widest = Math.max(widest, ends[i] - firsts[i]);
        }
        width = widest;
        weights = new int[key.count * width];
        for (int i = 0; i < key.count; i++) {
            int first = Math.max(firsts[i], origins[i]);
            int end = Math.min(ends[i], origins[i] + rounded[i].length);
            System.arraycopy(rounded[i], first - origins[i], weights, i * width + first - firsts[i], end - first);
        }
    }

    private int[] round(double[] exact, Definition key) {
        int[] rounded = new int[exact.length];
        double carried = 0;
        for (int i = 0; i < exact.length; i++) {
            double scaled = exact[i] * (1 << rounding.weightBits());
            if (key.isFloat) {
                rounded[i] = Float.floatToRawIntBits((float) exact[i] + 0f);
            } else if (key.filter == TapFilter.OPENCV_AREA) {
                // A box filter's equal weights would all round the same way, so each carries its error into the next.
                rounded[i] = (int) Math.rint(scaled + carried);
                carried += scaled - rounded[i];
            } else {
                rounded[i] =
                        (int) (rounding == Rounding.PILLOW ? scaled + Math.copySign(0.5, scaled) : Math.rint(scaled));
            }
        }
        return rounded;
    }

    /** Drops zeros from both ends, so that a whole-number scale reads only the rows that count. */
    private void trim(int output, int origin, int[] rounded) {
        int first = 0;
        int end = rounded.length;
        while (first < end - 1 && rounded[first] == 0) {
            first++;
        }
        while (end > first + 1 && rounded[end - 1] == 0) {
            end--;
        }
        firsts[output] = origin + first;
        ends[output] = Math.max(origin + end, ends[Math.max(output - 1, 0)]);
    }

    public int count() {
        return firsts.length;
    }

    public int first(int output) {
        return firsts[output];
    }

    /** One past an output's last source index. */
    public int end(int output) {
        return ends[output];
    }

    /** The most taps that an output has. */
    public int width() {
        return width;
    }

    /** A fixed-point number or, for a float image, a float's bits. It is 0 past the output's last tap. */
    public int weight(int output, int tap) {
        return tap < width ? weights[output * width + tap] : 0;
    }

    /** Whether each output is one source value, unchanged. */
    public boolean picks() {
        return width == 1 && Arrays.stream(weights).allMatch(weight -> weight == one);
    }

    /** Whether each output lies between two source values. */
    public boolean blends() {
        return width <= 2 && Arrays.stream(weights).allMatch(weight -> weight >= 0);
    }

    /** How the sums are rounded, if the image has bytes. */
    public Rounding rounding() {
        return rounding;
    }

    /** How many source indices a range of outputs reads. */
    public int sourcesRead(int from, int to) {
        int read = ends[from] - firsts[from];
        for (int i = from + 1; i < to; i++) {
            read += ends[i] - Math.max(firsts[i], ends[i - 1]);
        }
        return read;
    }

    public long bytes() {
        return Integer.BYTES * (2L * firsts.length + weights.length);
    }
}
