package dev.tilework;

import dev.tilework.internal.image.Picture;
import dev.tilework.internal.image.TapFilter;
import dev.tilework.internal.layout.Shapes;
import dev.tilework.internal.layout.Spec;
import dev.tilework.internal.number.ElementType;
import dev.tilework.internal.runtime.Handle;
import dev.tilework.internal.runtime.Pictures;

/** The size that {@link Tensor#resized} gives an image, and the axes that are its height and width. Instances are immutable. */
public final class Resize {
    /**
     * How a pixel is made from its neighbours. Use the filter that the model was trained with. On float32 each has the same
     * weights as on uint8, with no rounding or clamping.
     */
    public enum Filter {
        /** Pillow's {@code NEAREST}, bit for bit. */
        PILLOW_NEAREST,
        /** Pillow's {@code BILINEAR}, bit for bit. It antialiases, as torchvision's default does. */
        PILLOW_BILINEAR,
        /** Pillow's {@code BICUBIC}, bit for bit. */
        PILLOW_BICUBIC,
        /** Pillow's {@code LANCZOS}, bit for bit. */
        PILLOW_LANCZOS,
        /** OpenCV's {@code INTER_NEAREST}, bit for bit. */
        OPENCV_NEAREST,
        /** OpenCV's {@code INTER_LINEAR}, bit for bit. It does not antialias. */
        OPENCV_LINEAR,
        /** OpenCV's {@code INTER_CUBIC}, within one level. */
        OPENCV_CUBIC,
        /** OpenCV's {@code INTER_AREA}, within one level. */
        OPENCV_AREA
    }

    private enum Rule {
        TO,
        WITHIN,
        SHORTEST_SIDE
    }

    private final Rule rule;
    private final long height;
    private final long width;
    private final int yAxis;
    private final int xAxis;

    private Resize(Rule rule, long height, long width, int yAxis, int xAxis) {
        this.rule = rule;
        this.height = height;
        this.width = width;
        this.yAxis = yAxis;
        this.xAxis = xAxis;
        requireSides(
                "resized",
                "the size " + (rule == Rule.SHORTEST_SIDE ? "of the shortest side" : "asked for"),
                height,
                width);
    }

    /** An exact size. */
    public static Resize to(long height, long width) {
        return new Resize(Rule.TO, height, width, 0, 1);
    }

    /** The largest size that fits, with the aspect kept. The other side rounds half to even, and is at least 1. */
    public static Resize within(long height, long width) {
        return new Resize(Rule.WITHIN, height, width, 0, 1);
    }

    /** Gives the shorter side this length, with the aspect kept. The longer side rounds down, as in torchvision. */
    public static Resize shortestSide(long length) {
        return new Resize(Rule.SHORTEST_SIDE, length, length, 0, 1);
    }

    /** Takes these axes as the height and the width, in the place of 0 and 1. Negative ones count from the end. */
    public Resize onAxes(int y, int x) {
        return new Resize(rule, height, width, y, x);
    }

    static void requireSides(String op, String what, long height, long width) {
        if (Math.min(height, width) < 1 || Math.max(height, width) > Picture.MAX_SIDE) {
            throw new IllegalArgumentException(op + ": " + what + " is " + height + " x " + width
                    + "; each side must be 1 to " + Picture.MAX_SIDE);
        }
    }

    Handle apply(Handle image, Filter filter) {
        Spec spec = image.spec();
        spec.requirePlain("resized");
        if (!spec.type().equals(ElementType.UINT8) && !spec.type().equals(ElementType.FLOAT32)) {
            throw new IllegalArgumentException("resized: dtype " + spec.type()
                    + " is not supported; use uint8 or float32, as with as(DType.FLOAT32)");
        }
        long[] shape = spec.shape();
        int y = Shapes.axis("resized", yAxis, shape.length, shape);
        int x = Shapes.axis("resized", xAxis, shape.length, shape);
        if (y == x) {
            throw new IllegalArgumentException(
                    "resized: the height and the width are both axis " + y + " of shape " + Shapes.text(shape));
        }
        long[] size = rule == Rule.TO ? new long[] {height, width} : new long[] {Shapes.OPEN, Shapes.OPEN};
        if (shape[y] != Shapes.OPEN && shape[x] != Shapes.OPEN) {
            requireSides("resized", "the image", shape[y], shape[x]);
            size = sizeFor(shape[y], shape[x]);
            requireSides("resized", "the result", size[0], size[1]);
        }
        return Pictures.resized(image, TapFilter.valueOf(filter.name()), y, x, (int) size[0], (int) size[1]);
    }

    private long[] sizeFor(long high, long wide) {
        long shorter = Math.min(high, wide);
        return switch (rule) {
            case TO -> new long[] {height, width};
            case SHORTEST_SIDE -> new long[] {height * high / shorter, width * wide / shorter};
            case WITHIN ->
                height * wide <= width * high
                        ? new long[] {height, side(wide * height, high)}
                        : new long[] {side(high * width, wide), width};
        };
    }

    /** Rounds the quotient half to even, to at least 1. Both numbers are far under 2^53, so dividing doubles makes no false ties. */
    private static long side(long numerator, long denominator) {
        return Math.max((long) Math.rint((double) numerator / denominator), 1);
    }

    /** The call that makes this. */
    @Override
    public String toString() {
        return switch (rule) {
                    case TO -> "to(" + height + ", " + width + ")";
                    case WITHIN -> "within(" + height + ", " + width + ")";
                    case SHORTEST_SIDE -> "shortestSide(" + height + ")";
                }
                + (yAxis == 0 && xAxis == 1 ? "" : ".onAxes(" + yAxis + ", " + xAxis + ")");
    }
}
