package dev.tilework.internal.image;

import dev.tilework.internal.number.ElementType;
import java.util.List;

/**
 * An image in memory and the size that it is read at. Its rows are resampled across first, and then down.
 *
 * @param type uint8 or float32
 * @param planes the image, or Y, U and V
 * @param colours null unless the planes are YUV
 */
public record Picture(ElementType type, Filter filter, Axis down, Axis across, List<Plane> planes, YuvMatrix colours) {
    /** The longest side. A float, which OpenCV's positions are, still tells eighths of a pixel apart there. */
    public static final int MAX_SIDE = 1 << 20;

    /** Pillow goes down first when it shortens an image that is over this many times as tall as wide. */
    private static final int PILLOW_TALL = 100;

    /** Resizes {@code from} pixels to {@code to}. They are the pixels {@code start}, {@code start + step} and so on of the planes. */
    public record Axis(int start, int step, int from, int to) {
        /** The pixel of the planes that a tap reads. */
        public int pixel(int index) {
            return start + step * Math.clamp(index, 0, from - 1);
        }
    }

    /** Strides count bytes. A shift is 1 on an axis where two pixels share a sample. */
    public record Plane(long rowStride, long columnStride, int rowShift, int columnShift) {
        Plane transposed() {
            return new Plane(columnStride, rowStride, columnShift, rowShift);
        }
    }

    public Picture {
        if (filter == Filter.OPENCV_AREA && (down.to > down.from || across.to > across.from)) {
            filter = Filter.OPENCV_AREA_GROWING;
        }
    }

    public boolean isFloat() {
        return type.bits() == Float.SIZE;
    }

    public boolean isResized() {
        return down.from != down.to || across.from != across.to;
    }

    /** Whether its filter has the right bits only on the {@link #transposed} picture. */
    public boolean goesDownFirst() {
        return filter.rounding(true) == Rounding.PILLOW && down.from > PILLOW_TALL * across.from && down.to < down.from;
    }

    public Picture transposed() {
        return new Picture(
                type,
                filter,
                across,
                down,
                planes.stream().map(Plane::transposed).toList(),
                colours);
    }

    /** What decides the taps of the outputs {@code start}, {@code start + step} and so on, along one axis. */
    public Taps.Key taps(boolean isDown, long start, long step, long count) {
        Axis axis = isDown ? down : across;
        return new Taps.Key(filter, isFloat(), isDown, axis.from, axis.to, (int) start, (int) step, (int) count);
    }
}
