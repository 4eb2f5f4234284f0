package dev.tilework.internal.image;

import java.util.function.DoubleUnaryOperator;
import java.util.function.IntFunction;

/** The weights that each filter gives an output's neighbours, before they are rounded. The expressions keep each library's order of operations, on which its bits depend. */
public enum TapFilter {
    PILLOW_NEAREST(Rounding.EXACT, Rounding.EXACT),
    PILLOW_BILINEAR(Rounding.PILLOW, Rounding.PILLOW),
    PILLOW_BICUBIC(Rounding.PILLOW, Rounding.PILLOW),
    PILLOW_LANCZOS(Rounding.PILLOW, Rounding.PILLOW),
    OPENCV_NEAREST(Rounding.EXACT, Rounding.EXACT),
    OPENCV_LINEAR(Rounding.OPENCV_ACROSS, Rounding.OPENCV_DOWN),
    OPENCV_CUBIC(Rounding.FINE_ACROSS, Rounding.FINE_DOWN),
    OPENCV_AREA(Rounding.FINE_ACROSS, Rounding.FINE_DOWN),
    /** What OpenCV's area filter becomes when either axis grows. */
    OPENCV_AREA_GROWING(Rounding.OPENCV_ACROSS, Rounding.OPENCV_DOWN);

    /** OpenCV's box ignores a smaller overlap. */
    private static final double LEAST_OVERLAP = 1e-3;

    private final Rounding across;

    private final Rounding down;

    /** The weights of consecutive source indices. */
    record Weights(int first, double... values) {}

    TapFilter(Rounding across, Rounding down) {
        this.across = across;
        this.down = down;
    }

    Rounding rounding(boolean isDown) {
        return isDown ? down : across;
    }

    /** The weights of each output of an axis. Ask for the outputs in rising order. */
    IntFunction<Weights> along(int from, int to, boolean isDown) {
        if (from == to) {
            return output -> new Weights(output, 1);
        }
        double inverse = (double) to / from;
        double scale = 1 / inverse;
        return switch (this) {
            case PILLOW_NEAREST -> new Stepper(from, to);
            case PILLOW_BILINEAR -> output -> windowed(output, from, to, 1, x -> Math.max(1 - Math.abs(x), 0));
            case PILLOW_BICUBIC -> output -> windowed(output, from, to, 2, x -> cubic(Math.abs(x), -0.5));
            case PILLOW_LANCZOS ->
                output -> windowed(output, from, to, 3, x -> Math.abs(x) < 3 ? sinc(x) * sinc(x / 3) : 0);
            case OPENCV_NEAREST -> output -> new Weights(Math.min((int) (output * scale), from - 1), 1);
            case OPENCV_LINEAR ->
                output -> {
                    float position = (float) ((output + 0.5) * scale - 0.5);
                    int first = (int) Math.floor(position);
                    return pair(first, position - first, from, isDown);
                };
            case OPENCV_AREA_GROWING ->
                output -> {
                    int first = (int) (output * scale);
                    float past = Math.max((float) (output + 1 - (first + 1) * inverse), 0);
                    return pair(first, past - (int) past, from, isDown);
                };
            case OPENCV_CUBIC -> output -> fourClamped((float) ((output + 0.5) * scale - 0.5), from);
            case OPENCV_AREA -> output -> box(output * scale, scale, from);
        };
    }

    /** Pillow adds the scale once for each output, and the errors of those sums decide ties. */
    private static final class Stepper implements IntFunction<Weights> {
        private final int last;
        private final double scale;
        private double position;
        private int reached;

        Stepper(int from, int to) {
            last = from - 1;
            scale = (double) from / to;
            position = scale * 0.5;
        }

        @Override
        public Weights apply(int output) {
            for (; reached < output; reached++) {
                position += scale;
            }
            return new Weights(Math.min((int) position, last), 1);
        }
    }

    /** Pillow widens a filter when it shrinks, cuts it at the edges, and normalises what is left. */
    private static Weights windowed(int output, int from, int to, int radius, DoubleUnaryOperator shape) {
        double scale = (double) from / to;
        double widening = Math.max(scale, 1);
        double narrowing = 1 / widening;
        double centre = (output + 0.5) * scale;
        int first = Math.max((int) (centre - radius * widening + 0.5), 0);
        double[] values = new double[Math.min((int) (centre + radius * widening + 0.5), from) - first];
        double sum = 0;
        for (int i = 0; i < values.length; i++) {
            values[i] = shape.applyAsDouble((i + first - centre + 0.5) * narrowing);
            sum += values[i];
        }
        for (int i = 0; i < values.length; i++) {
            values[i] /= sum;
        }
        return new Weights(first, values);
    }

    /** The weight of Keys's cubic convolution kernel at distance {@code x}. */
    private static double cubic(double x, double a) {
        return x < 1 ? ((a + 2) * x - (a + 3)) * x * x + 1 : x < 2 ? (((x - 5) * x + 8) * x - 4) * a : 0;
    }

    private static double sinc(double x) {
        return x == 0 ? 1 : StrictMath.sin(x * Math.PI) / (x * Math.PI);
    }

    /** Going down, OpenCV reads an edge row twice and rounds each product, so one of the pair may lie outside the image. */
    private static Weights pair(int first, float fraction, int from, boolean isDown) {
        return isDown || (first >= 0 && first < from - 1)
                ? new Weights(first, 1 - fraction, fraction)
                : new Weights(Math.clamp(first, 0, from - 1), 1);
    }

    private static Weights fourClamped(float position, int from) {
        int second = (int) Math.floor(position);
        int first = Math.max(second - 1, 0);
        double[] values = new double[Math.min(second + 3, from) - first];
        for (int index = second - 1; index < second + 3; index++) {
            values[Math.clamp(index, 0, from - 1) - first] += cubic(Math.abs((double) position - index), -0.75);
        }
        return new Weights(first, values);
    }

    private static Weights box(double start, double length, int from) {
        int first = (int) start;
        double end = Math.min(start + length, from);
        double[] values = new double[(int) Math.ceil(end) - first];
        for (int i = 0; i < values.length; i++) {
            double overlap = Math.min(first + i + 1, end) - Math.max(first + i, start);
            values[i] = overlap > LEAST_OVERLAP ? overlap / (end - start) : 0;
        }
        return new Weights(first, values);
    }
}
