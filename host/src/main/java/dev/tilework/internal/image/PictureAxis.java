package dev.tilework.internal.image;

/** Resizes {@code from} pixels to {@code to}. They are the pixels {@code start}, {@code start + step} and so on of the planes. */
public record PictureAxis(int start, int step, int from, int to) {
    /** The pixel of the planes that a tap reads. */
    public int pixel(int index) {
        return start + step * Math.clamp(index, 0, from - 1);
    }
}
