package dev.tilework.io;

import dev.tilework.DType;
import dev.tilework.Device;
import dev.tilework.Ops;
import dev.tilework.Tensor;
import dev.tilework.internal.backend.HostBuffer;
import dev.tilework.internal.bridge.Internals;
import dev.tilework.internal.layout.Arguments;
import dev.tilework.internal.layout.Layout;
import dev.tilework.internal.layout.Spec;
import dev.tilework.internal.number.ElementType;
import dev.tilework.internal.runtime.Handle;
import java.awt.color.ColorSpace;
import java.awt.image.BufferedImage;
import java.awt.image.ColorModel;
import java.awt.image.ComponentColorModel;
import java.awt.image.ComponentSampleModel;
import java.awt.image.DataBuffer;
import java.awt.image.DataBufferByte;
import java.awt.image.DataBufferInt;
import java.awt.image.Raster;
import java.awt.image.SinglePixelPackedSampleModel;
import java.lang.foreign.MemorySegment;
import java.nio.ByteOrder;
import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;

/** Java's images as tensors, and back. Only this class needs the module {@code java.desktop}. */
public final class Images {
    /**
     * Bytes that hold an image's pixels at even steps.
     *
     * @param channels where each channel of the first pixel is
     */
    private record Pixels(MemorySegment memory, long rowStride, long pixelStride, long[] channels) {}

    private Images() {}

    /**
     * The pixels as uint8 [height, width, channels], where the channels are grey, RGB or RGBA, whatever order the image keeps
     * them in. Grey, BGR, ABGR and {@code TYPE_INT_RGB} images give a view, and writes to either show in both. Others give a
     * copy, so close the result. Palettes become RGB or RGBA, grey with alpha becomes RGBA, and deeper samples are rounded
     * to 8 bits. Alpha is never premultiplied.
     */
    public static Tensor viewOf(BufferedImage image) {
        ColorModel colours = Arguments.given("viewOf", "the image", image).getColorModel();
        Optional<Pixels> stored = stored(image);
        if (stored.isPresent()) {
            return tensorOf(stored.get(), image);
        }
        boolean grey = colours instanceof ComponentColorModel
                && colours.getColorSpace().getType() == ColorSpace.TYPE_GRAY;
        int channels = colours.hasAlpha() ? 4 : grey ? 1 : 3;
        int width = image.getWidth();
        try (Tensor pixels = Tensor.empty(Device.cpu(), DType.UINT8, image.getHeight(), width, channels)) {
            byte[] row = new byte[Math.multiplyExact(width, channels)];
            for (int y = 0; y < image.getHeight(); y++) {
                int[] argb = grey ? greyRow(image, y) : image.getRGB(0, y, width, 1, null, 0, width);
                for (int x = 0; x < width; x++) {
                    int rgba = Integer.rotateLeft(argb[x], 8);
                    for (int channel = 0; channel < channels; channel++) {
                        row[x * channels + channel] = (byte) (rgba >> (24 - 8 * channel));
                    }
                }
                try (Tensor target = pixels.select(0, y)) {
                    target.copyFrom(row);
                }
            }
            return pixels.contiguous();
        }
    }

    /** {@code getRGB} takes grey for linear light and brightens it, so the samples are read as they are. */
    private static int[] greyRow(BufferedImage image, int y) {
        ColorModel colours = image.getColorModel();
        int[] argb = new int[image.getWidth()];
        float[] parts = new float[2];
        Object pixel = null;
        for (int x = 0; x < argb.length; x++) {
            pixel = image.getRaster().getDataElements(x, y, pixel);
            colours.getNormalizedComponents(pixel, parts, 0);
            argb[x] = (colours.getAlpha(pixel) << 24) | (0x01_0101 * Math.clamp(Math.round(255 * parts[0]), 0, 255));
        }
        return argb;
    }

    /** The image's own memory, if each channel is a byte in it. */
    private static Optional<Pixels> stored(BufferedImage image) {
        ColorModel colours = image.getColorModel();
        Raster raster = image.getRaster();
        DataBuffer data = raster.getDataBuffer();
        boolean grey =
                colours.getNumComponents() == 1 && colours.getColorSpace().getType() == ColorSpace.TYPE_GRAY;
        if (colours.isAlphaPremultiplied()
                || !(grey || colours.getColorSpace().isCS_sRGB())
                || IntStream.of(colours.getComponentSize()).anyMatch(bits -> bits != 8)
                || raster.getNumBands() != colours.getNumComponents()
                || data.getNumBanks() != 1) {
            return Optional.empty();
        }
        // A subimage starts inside its parent's samples.
        int x = -raster.getSampleModelTranslateX();
        int y = -raster.getSampleModelTranslateY();
        if (data instanceof DataBufferByte bytes && raster.getSampleModel() instanceof ComponentSampleModel samples) {
            return Optional.of(new Pixels(
                    MemorySegment.ofArray(bytes.getData()),
                    samples.getScanlineStride(),
                    samples.getPixelStride(),
                    IntStream.range(0, samples.getNumBands())
                            .mapToLong(band -> (long) data.getOffset() + samples.getOffset(x, y, band))
                            .toArray()));
        }
        if (data instanceof DataBufferInt ints
                && raster.getSampleModel() instanceof SinglePixelPackedSampleModel samples
                && ByteOrder.nativeOrder().equals(ByteOrder.LITTLE_ENDIAN)
                && IntStream.of(samples.getBitOffsets()).allMatch(bit -> bit % 8 == 0)) {
            return Optional.of(new Pixels(
                    MemorySegment.ofArray(ints.getData()),
                    4L * samples.getScanlineStride(),
                    4,
                    IntStream.of(samples.getBitOffsets())
                            .mapToLong(bit -> 4L * (data.getOffset() + samples.getOffset(x, y)) + bit / 8)
                            .toArray()));
        }
        return Optional.empty();
    }

    /** A view if one stride walks the channels, and else the channels joined. */
    private static Tensor tensorOf(Pixels pixels, BufferedImage image) {
        long[] at = pixels.channels();
        long step = at.length > 1 ? at[1] - at[0] : 1;
        if (IntStream.range(0, at.length).allMatch(channel -> at[channel] == at[0] + channel * step)) {
            return view(pixels, image, at[0], at.length, step);
        }
        List<Tensor> planes = IntStream.range(0, at.length)
                .mapToObj(channel -> view(pixels, image, at[channel], 1, 1))
                .toList();
        return Ops.concat(planes, 2);
    }

    private static Tensor view(Pixels pixels, BufferedImage image, long first, int channels, long step) {
        Layout layout = new Layout(
                new long[] {image.getHeight(), image.getWidth(), channels},
                new long[] {pixels.rowStride(), pixels.pixelStride(), step},
                first);
        Handle all = Handle.borrow(
                Internals.access().engine(Device.cpu()),
                new HostBuffer(pixels.memory(), null),
                new Spec(ElementType.UINT8, new long[] {pixels.memory().byteSize()}, 0));
        return Internals.access()
                .tensor(Device.cpu(), all.with("viewOf", all.view().arranged(_ -> layout)));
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
        try (Tensor target = viewOf(image);
                Tensor source = pixels.reshape(shape[0], shape[1], channels)) {
            target.copyFrom(source);
        }
        return image;
    }
}
