package dev.tilework.internal.image;

/** How weighted sums of bytes are made in integers. A sum is {@code clamp((half + Σ (weight * value >> drop)) >> shift)}. */
public enum Rounding {
    EXACT(0, 0, 0, 0, 255),
    PILLOW(22, 0, 22, 0, 255),
    OPENCV_ACROSS(11, 0, 4, 0, Short.MAX_VALUE),
    OPENCV_DOWN(11, 16, 2, 0, 255),
    /** The bits of OpenCV's cubic and box filters depend on its build. These two keep four fraction bits between the axes, and fit an int. */
    FINE_ACROSS(22, 0, 18, Short.MIN_VALUE, Short.MAX_VALUE),
    FINE_DOWN(18, 0, 22, 0, 255);

    private final int weightBits;
    private final int drop;
    private final int shift;
    private final int least;
    private final int most;

    Rounding(int weightBits, int drop, int shift, int least, int most) {
        this.weightBits = weightBits;
        this.drop = drop;
        this.shift = shift;
        this.least = least;
        this.most = most;
    }

    /** The fraction bits of a weight. */
    int weightBits() {
        return weightBits;
    }

    public int drop() {
        return drop;
    }

    /** OpenCV's linear filter rounds down when it goes across. */
    public int half() {
        return this == OPENCV_ACROSS ? 0 : (1 << shift) / 2;
    }

    public int shift() {
        return shift;
    }

    public int least() {
        return least;
    }

    public int most() {
        return most;
    }
}
