package dev.tilework.internal.image;

/**
 * How weighted sums of bytes are made in integers. A sum is {@code clamp((half + Σ (weight * value >> drop)) >> shift)}.
 *
 * @param weightBits the fraction bits of a weight
 */
public record Rounding(int weightBits, int drop, int half, int shift, int least, int most) {
    static final Rounding EXACT = new Rounding(0, 0, 0, 0, 0, 255);
    static final Rounding PILLOW = new Rounding(22, 0, 1 << 21, 22, 0, 255);
    public static final Rounding OPENCV_ACROSS = new Rounding(11, 0, 0, 4, 0, Short.MAX_VALUE);
    public static final Rounding OPENCV_DOWN = new Rounding(11, 16, 2, 2, 0, 255);

    /** OpenCV's cubic and box filters depend on its build. These keep four fraction bits between the axes, and fit an int. */
    static final Rounding FINE_ACROSS = new Rounding(22, 0, 1 << 17, 18, Short.MIN_VALUE, Short.MAX_VALUE);

    static final Rounding FINE_DOWN = new Rounding(18, 0, 1 << 21, 22, 0, 255);
}
