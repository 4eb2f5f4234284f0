package dev.tilework.internal.move;

import dev.tilework.internal.image.Picture;

/**
 * Where the channels of a {@link Source.Resampled} region lie in the 32-bit word that is read for each pixel. For YUV that is
 * the word of red, green and blue that the planes give.
 *
 * @param wordOffset the bytes from a plane's first element to the first word
 */
public record PixelChannels(long wordOffset, int firstByte, int byteStride, int count) {
    /** For the image that starts at a source offset. */
    public static PixelChannels of(Region region, Picture picture, long offset) {
        int count = (int) region.extent(region.rank() - 3);
        int stride = (int) region.sourceStride(region.rank() - 3);
        long lowest = picture.colours() == null ? offset + Math.min(stride * (count - 1), 0) : 0;
        return new PixelChannels(picture.type().bytes(lowest), (int) (offset - lowest), stride, count);
    }

    public int byteOf(int channel) {
        return firstByte + channel * byteStride;
    }
}
