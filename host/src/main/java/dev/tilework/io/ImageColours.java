package dev.tilework.io;

import static java.lang.foreign.ValueLayout.JAVA_BYTE;

import dev.tilework.DType;
import dev.tilework.Device;
import dev.tilework.Ops;
import dev.tilework.Tensor;
import dev.tilework.internal.bridge.Internals;
import dev.tilework.internal.runtime.Transfers;
import java.awt.color.ColorSpace;
import java.awt.color.ICC_ColorSpace;
import java.awt.image.BufferedImage;
import java.awt.image.ColorModel;
import java.awt.image.ComponentColorModel;
import java.awt.image.DataBuffer;
import java.awt.image.DirectColorModel;
import java.awt.image.IndexColorModel;
import java.awt.image.Raster;
import java.lang.foreign.MemorySegment;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.function.IntFunction;
import java.util.stream.IntStream;

/** Turns an image's samples into uint8 RGB or RGBA. A result is a view of the image where the samples are that already. */
final class ImageColours {
    private ImageColours() {}

    /** Why images of this kind have no RGB form, as the rest of a sentence about one. */
    static Optional<String> obstacle(ColorModel colours) {
        return obstacleName(colours)
                .map(name -> "has " + name + ", and so no RGB form; Images.samplesOf gives the values that it stores");
    }

    private static Optional<String> obstacleName(ColorModel colours) {
        int type = colours.getTransferType();
        if (type == DataBuffer.TYPE_FLOAT || type == DataBuffer.TYPE_DOUBLE) {
            return Optional.of("float samples");
        }
        if (colours instanceof ComponentColorModel && (type == DataBuffer.TYPE_SHORT || type == DataBuffer.TYPE_INT)) {
            return Optional.of(type == DataBuffer.TYPE_SHORT ? "signed samples" : "32-bit samples");
        }
        return switch (colours.getColorSpace().getType()) {
            case ColorSpace.TYPE_GRAY, ColorSpace.TYPE_RGB, ColorSpace.TYPE_CMYK -> Optional.empty();
            default -> Optional.of(colours.getNumComponents() + " bands that are not grey, RGB or CMYK");
        };
    }

    /** What a screen would show: with alpha, and through the image's colour profile. */
    static Tensor shown(BufferedImage image) {
        ColorModel colours = image.getColorModel();
        ColorSpace space = colours.getColorSpace();
        Raster raster = image.getRaster();
        int channels = colours.hasAlpha() ? 4 : 3;
        if (colours instanceof IndexColorModel palette) {
            return lookedUp(raster, palette, channels);
        }
        boolean grey = space.getType() == ColorSpace.TYPE_GRAY;
        if (holdsBytes(image) && (grey || space.isCS_sRGB())) {
            return arranged(raster, grey, channels);
        }
        // getRGB takes grey, and CMYK with no profile, for linear light, and so brightens them.
        if (colours instanceof ComponentColorModel
                && (grey || (space.getType() == ColorSpace.TYPE_CMYK && !(space instanceof ICC_ColorSpace)))) {
            return computed(image, depthsInUse(image), channels);
        }
        int[] argb = new int[image.getWidth()];
        return ofRows(raster, channels, y -> image.getRGB(0, y, argb.length, 1, argb, 0, argb.length));
    }

    /** The RGB that Pillow makes of an image that ImageIO has just decoded: no alpha, and no colour profile. */
    static Tensor decoded(BufferedImage image) {
        ColorModel colours = image.getColorModel();
        if (colours instanceof IndexColorModel palette) {
            return lookedUp(image.getRaster(), palette, 3);
        }
        int space = colours.getColorSpace().getType();
        return holdsBytes(image) && space != ColorSpace.TYPE_CMYK
                ? arranged(image.getRaster(), space == ColorSpace.TYPE_GRAY, 3)
                : computed(image, image.getSampleModel().getSampleSize(), 3);
    }

    private static boolean holdsBytes(BufferedImage image) {
        ColorModel colours = image.getColorModel();
        return (colours instanceof ComponentColorModel || colours instanceof DirectColorModel)
                && !colours.isAlphaPremultiplied()
                && IntStream.of(colours.getComponentSize()).allMatch(bits -> bits == 8)
                && ImageSamples.dtype(image.getSampleModel()) == DType.UINT8;
    }

    /**
     * ImageIO stretches a 12-bit TIFF's samples to 16 bits, and leaves its colour model at 12. Nothing tells that from a true
     * 12-bit image but a sample that is too large for one.
     */
    private static int[] depthsInUse(BufferedImage image) {
        int[] declared = image.getColorModel().getComponentSize();
        int[] room = image.getSampleModel().getSampleSize();
        if (Arrays.equals(declared, room)) {
            return declared;
        }
        int[] row = new int[Math.multiplyExact(image.getWidth(), room.length)];
        for (int y = 0; y < image.getHeight(); y++) {
            image.getRaster().getPixels(0, y, image.getWidth(), 1, row);
            for (int i = 0; i < row.length; i++) {
                if (row[i] >> declared[i % room.length] != 0) {
                    return room;
                }
            }
        }
        return declared;
    }

    private static Tensor arranged(Raster raster, boolean grey, int channels) {
        try (Tensor samples = ImageSamples.of(raster);
                Tensor colour = samples.slice(2, 0, grey ? 1 : channels)) {
            if (grey && channels == 4) {
                return Ops.concat(List.of(colour, colour, samples), 2);
            }
            return colour.broadcastTo(raster.getHeight(), raster.getWidth(), channels);
        }
    }

    private static Tensor lookedUp(Raster raster, IndexColorModel palette, int channels) {
        // An index past the palette's end is black.
        int[] table = new int
                [Math.max(
                        palette.getMapSize(),
                        1 << Math.min(raster.getSampleModel().getSampleSize(0), 16))];
        palette.getRGBs(table);
        int[] row = new int[raster.getWidth()];
        return ofRows(raster, channels, y -> {
            readRow(raster, y, row);
            for (int x = 0; x < row.length; x++) {
                row[x] = table[row[x]];
            }
            return row;
        });
    }

    private static Tensor computed(BufferedImage image, int[] depths, int channels) {
        ColorModel colours = image.getColorModel();
        int bands = depths.length;
        int colourBands = colours.getNumColorComponents();
        boolean premultiplied = colours.isAlphaPremultiplied();
        int[] samples = new int[Math.multiplyExact(image.getWidth(), bands)];
        int[] argb = new int[image.getWidth()];
        return ofRows(image.getRaster(), channels, y -> {
            readRow(image.getRaster(), y, samples);
            for (int band = 0; band < bands; band++) {
                narrow(samples, band, bands, depths[band], colourBands == 1);
            }
            for (int x = 0, at = 0; x < argb.length; x++, at += bands) {
                int alpha = bands > colourBands ? samples[at + colourBands] : 255;
                for (int i = at; premultiplied && i < at + colourBands; i++) {
                    samples[i] = alpha == 0 ? 0 : Math.min(samples[i] * 255 / alpha, 255);
                }
                argb[x] = (alpha << 24) | rgb(samples, at, colourBands);
            }
            return argb;
        });
    }

    /** Brings one band to 8 bits. Colour is cut as Pillow cuts it. Deep grey, which Pillow clips at 255, is rounded. */
    private static void narrow(int[] samples, int band, int bands, int depth, boolean grey) {
        long white = (1L << depth) - 1;
        for (int i = band; depth != 8 && i < samples.length; i += bands) {
            if (grey) {
                samples[i] = (int) ((samples[i] * 255L + white / 2) / white);
            } else {
                samples[i] = depth > 8 ? samples[i] >>> (depth - 8) : samples[i] * 255 / (int) white;
            }
        }
    }

    /** One pixel of grey, RGB or CMYK, by its number of colour bands. */
    private static int rgb(int[] samples, int at, int colourBands) {
        if (colourBands == 1) {
            return 0x01_0101 * samples[at];
        }
        int rgb = 0;
        for (int i = at; i < at + 3; i++) {
            int level = colourBands == 3 ? samples[i] : ((255 - samples[i]) * (255 - samples[at + 3]) + 127) / 255;
            rgb = (rgb << 8) | level;
        }
        return rgb;
    }

    /** Rasters copy bytes in bulk, but widen them to ints one pixel at a time. */
    private static void readRow(Raster raster, int y, int[] samples) {
        if (raster.getNumDataElements() == raster.getNumBands() && raster.getTransferType() == DataBuffer.TYPE_BYTE) {
            byte[] bytes = (byte[]) raster.getDataElements(0, y, raster.getWidth(), 1, null);
            for (int i = 0; i < samples.length; i++) {
                samples[i] = bytes[i] & 0xFF;
            }
        } else {
            raster.getPixels(0, y, raster.getWidth(), 1, samples);
        }
    }

    private static Tensor ofRows(Raster raster, int channels, IntFunction<int[]> argbRow) {
        int width = raster.getWidth();
        byte[] row = new byte[Math.multiplyExact(width, channels)];
        try (Tensor pixels = Tensor.empty(Device.cpu(), DType.UINT8, raster.getHeight(), width, channels)) {
            MemorySegment memory = Transfers.memory(Internals.access().handle(pixels));
            for (int y = 0; y < raster.getHeight(); y++) {
                int[] argb = argbRow.apply(y);
                for (int x = 0, at = 0; x < width; x++, at += channels) {
                    row[at] = (byte) (argb[x] >> 16);
                    row[at + 1] = (byte) (argb[x] >> 8);
                    row[at + 2] = (byte) argb[x];
                    if (channels == 4) {
                        row[at + 3] = (byte) (argb[x] >> 24);
                    }
                }
                MemorySegment.copy(row, 0, memory, JAVA_BYTE, (long) y * row.length, row.length);
            }
            return pixels.contiguous();
        }
    }
}
