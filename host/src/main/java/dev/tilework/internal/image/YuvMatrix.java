package dev.tilework.internal.image;

/**
 * YUV to RGB in fixed point. Red is {@code clamp((max(y, black) * luma + redV * v + redBias) >> BITS)}, and green and blue are alike.
 */
public record YuvMatrix(int black, int luma, int half, int redV, int greenU, int greenV, int blueU) {
    public static final int BITS = 20;

    private static final int HALF = 1 << (BITS - 1);

    /** OpenCV's constants, which come from coefficients of three decimals. */
    public static final YuvMatrix BT601 = new YuvMatrix(16, 1_220_542, HALF, 1_673_527, -409_993, -852_492, 2_116_026);

    /** Full-range BT.601. It rounds down, as Pillow's YCbCr does. */
    public static final YuvMatrix BT601_FULL = of(0.299, 0.114, true, 0);

    public static final YuvMatrix BT709 = of(0.2126, 0.0722, false, HALF);
    public static final YuvMatrix BT709_FULL = of(0.2126, 0.0722, true, HALF);

    public int redBias() {
        return bias(redV);
    }

    public int greenBias() {
        return bias(greenU + greenV);
    }

    public int blueBias() {
        return bias(blueU);
    }

    private int bias(int chroma) {
        return half - black * luma - 128 * chroma;
    }

    /** From the shares of red and of blue in luma. */
    private static YuvMatrix of(double red, double blue, boolean fullRange, int half) {
        double chroma = fullRange ? 2 : 2 * 255 / 224.0;
        double green = 1 - red - blue;
        return new YuvMatrix(
                fullRange ? 0 : 16,
                fixed(fullRange ? 1 : 255 / 219.0),
                half,
                fixed(chroma * (1 - red)),
                fixed(-chroma * (1 - blue) * blue / green),
                fixed(-chroma * (1 - red) * red / green),
                fixed(chroma * (1 - blue)));
    }

    private static int fixed(double value) {
        return (int) Math.round(value * (1 << BITS));
    }
}
