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
public record Picture(
        ElementType type,
        TapFilter filter,
        PictureAxis down,
        PictureAxis across,
        List<PicturePlane> planes,
        YuvMatrix colours) {
    /** The longest side. OpenCV holds positions as floats, which up to here still resolve an eighth of a pixel. */
    public static final int MAX_SIDE = 1 << 20;

    /** Pillow goes down first when it shortens an image that is over this many times as tall as wide. */
    private static final int PILLOW_TALL = 100;

    public Picture {
        if (filter == TapFilter.OPENCV_AREA && (down.to() > down.from() || across.to() > across.from())) {
            filter = TapFilter.OPENCV_AREA_GROWING;
        }
    }

    public boolean isFloat() {
        return type.bits() == Float.SIZE;
    }

    public boolean isResized() {
        return down.from() != down.to() || across.from() != across.to();
    }

    /**
     * Whether the rows must be resampled down first to match Pillow's bits. The caller then uses the {@link
     * #transposed} picture.
     */
    public boolean goesDownFirst() {
        return filter.rounding(true) == Rounding.PILLOW
                && down.from() > PILLOW_TALL * across.from()
                && down.to() < down.from();
    }

    public Picture transposed() {
        return new Picture(
                type,
                filter,
                across,
                down,
                planes.stream().map(PicturePlane::transposed).toList(),
                colours);
    }

    /** What decides the taps of the outputs {@code start}, {@code start + step} and so on, along one axis. */
    public Taps.Definition taps(boolean isDown, long start, long step, long count) {
        PictureAxis axis = isDown ? down : across;
        return new Taps.Definition(
                filter, isFloat(), isDown, axis.from(), axis.to(), (int) start, (int) step, (int) count);
    }
}
