package dev.tilework.io;

import dev.tilework.DType;
import dev.tilework.Tensor;
import dev.tilework.internal.bridge.Internals;
import dev.tilework.internal.file.AtomicFile;
import dev.tilework.internal.layout.Arguments;
import java.awt.image.BufferedImage;
import java.io.IOException;
import java.io.InputStream;
import java.nio.channels.SeekableByteChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;

/** Image files and Java's images as tensors, and back. Of the API, only this class needs the module {@code java.desktop}. */
public final class Images {
    private Images() {}

    /**
     * Decodes a JPEG, PNG, GIF, BMP or TIFF file into a new, contiguous uint8 [height, width, 3] tensor of RGB on the CPU. It
     * is turned upright by its EXIF or XMP tag. Grey is repeated, alpha is dropped and a colour profile is not applied. The content
     * decides the format, whatever the file's name is. Of several frames or pages, the first is read.
     *
     * @throws TensorFileException if the file is damaged, is no image, has no RGB form, has more than 178,956,970 pixels, or
     *     is too large for the Java heap
     */
    public static Tensor read(Path file) throws IOException {
        try (SeekableByteChannel channel = Files.newByteChannel(AtomicFile.regular(file))) {
            return ImageFile.read(ImageInput.of(file.toString(), channel));
        }
    }

    /** Decodes a stream as {@link #read(Path)} decodes a file. The stream is left open, and may be read past the image. */
    public static Tensor read(InputStream in) throws IOException {
        return ImageFile.read(ImageInput.of("the stream", TensorFiles.given("the stream", in)));
    }

    /**
     * What a screen would show, as uint8 [height, width, 3] in RGB order, or [height, width, 4] if the image has alpha. Grey
     * is repeated, palettes and CMYK become RGB, deeper samples are rounded to 8 bits, and alpha is never premultiplied.
     *
     * <p>BGR, ABGR and {@code TYPE_INT_RGB} images give a view, and writes to either show in both. 8-bit grey gives a view whose
     * channels share one byte, so write to it through {@link #samplesOf}. Others give a copy, so close the result.
     *
     * @throws IllegalArgumentException if the samples are floats or signed, or the bands are not grey, RGB or CMYK
     */
    public static Tensor viewOf(BufferedImage image) {
        ImageColours.obstacle(Arguments.given("viewOf", "the image", image).getColorModel())
                .ifPresent(why -> {
                    throw new IllegalArgumentException("viewOf: the image " + why);
                });
        return ImageColours.shown(image);
    }

    /**
     * What the image stores, as [height, width, bands] in the samples' own dtype: uint8, uint16, int16, int32, float32 or
     * float64. A palette gives its indices, and colour bands are in RGB order with alpha last. No value is converted.
     *
     * <p>It is a view if the samples are whole elements of one array, at even steps, and then writes to either show in both.
     * Otherwise it is a copy, so close the result.
     */
    public static Tensor samplesOf(BufferedImage image) {
        return ImageSamples.of(Arguments.given("samplesOf", "the image", image).getRaster());
    }

    /** A new image of a uint8 tensor on any device: [height, width], or with a last axis of 1 (grey), 3 (RGB) or 4 (RGBA). */
    public static BufferedImage toImage(Tensor pixels) {
        long[] shape = Arguments.given("toImage", "the tensor", pixels).shape();
        long channels = shape.length == 2 ? 1 : shape.length == 3 ? shape[2] : 0;
        if (pixels.dtype() != DType.UINT8 || !List.of(1L, 3L, 4L).contains(channels)) {
            throw new IllegalArgumentException("toImage: the tensor is "
                    + Internals.access().handle(pixels).spec()
                    + ", but an image is uint8 [height, width, 1, 3 or 4]; use as(DType.UINT8) and permute");
        }
        if (pixels.size() == 0 || pixels.size() > Integer.MAX_VALUE - 8) {
            throw new IllegalArgumentException(
                    "toImage: the tensor has " + pixels.size() + " elements, but an image holds 1 byte to 2 GiB");
        }
        int type = channels == 1
                ? BufferedImage.TYPE_BYTE_GRAY
                : channels == 3 ? BufferedImage.TYPE_3BYTE_BGR : BufferedImage.TYPE_4BYTE_ABGR;
        BufferedImage image = new BufferedImage((int) shape[1], (int) shape[0], type);
        try (Tensor target = samplesOf(image);
                Tensor source = pixels.reshape(shape[0], shape[1], channels)) {
            target.copyFrom(source);
        }
        return image;
    }
}
