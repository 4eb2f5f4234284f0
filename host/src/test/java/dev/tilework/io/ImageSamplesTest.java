package dev.tilework.io;

import static dev.tilework.io.ImageBytes.BLACK_IS_ZERO;
import static dev.tilework.io.ImageBytes.PNG_GREY;
import static dev.tilework.io.ImageBytes.PNG_PALETTE;
import static dev.tilework.io.ImageBytes.bytes;
import static dev.tilework.io.ImageBytes.chunk;
import static dev.tilework.io.ImageBytes.decoded;
import static dev.tilework.io.ImageBytes.png;
import static dev.tilework.io.ImageBytes.shorts;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;

import dev.tilework.DType;
import dev.tilework.Tensor;
import dev.tilework.conformance.OnDevice;
import dev.tilework.io.ImageBytes.Tiff;
import java.awt.Transparency;
import java.awt.color.ColorSpace;
import java.awt.image.BufferedImage;
import java.awt.image.ColorModel;
import java.awt.image.ComponentColorModel;
import java.awt.image.DataBuffer;
import java.awt.image.Raster;
import java.awt.image.WritableRaster;
import java.io.IOException;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class ImageSamplesTest extends OnDevice {
    private static void assertSamples(BufferedImage image, DType dtype, int bands, double... expected) {
        Tensor samples = Images.samplesOf(image);
        assertEquals(dtype, samples.dtype());
        assertArrayEquals(new long[] {image.getHeight(), image.getWidth(), bands}, samples.shape());
        assertArrayEquals(expected, samples.as(DType.FLOAT64).toDoubleArray());
    }

    private static void assertSamplesAreTheRasters(BufferedImage image, DType dtype) {
        Raster raster = image.getRaster();
        double[] stored = raster.getPixels(0, 0, image.getWidth(), image.getHeight(), (double[]) null);
        assertSamples(image, dtype, raster.getNumBands(), stored);
    }

    private static BufferedImage randomised(BufferedImage image) {
        int count = image.getWidth() * image.getHeight() * image.getRaster().getNumBands();
        int[] samples = new Random(1).ints(count, 0, 1 << 16).toArray();
        image.getRaster().setPixels(0, 0, image.getWidth(), image.getHeight(), samples);
        return image;
    }

    @Test
    void deepSamplesKeepTheirValues() throws IOException {
        BufferedImage depth = decoded(png(5, 1, 16, PNG_GREY, shorts(100, 120, 1000, 1100, 4095)));
        assertSamples(depth, DType.UINT16, 1, 100, 120, 1000, 1100, 4095);
    }

    @Test
    void signedFloatAndManyBandImagesHaveSamplesButNoView() throws IOException {
        BufferedImage signed =
                decoded(new Tiff(5, 1, BLACK_IS_ZERO, 1, 16).signed().of(shorts(-1000, -1, 0, 40, 3000)));
        assertSamples(signed, DType.INT16, 1, -1000, -1, 0, 40, 3000);
        byte[] floatBits = ImageBytes.ints(0xC000_0000, 0x3F00_0000, 0x4040_0000, 0x442F_0000);
        BufferedImage floats =
                decoded(new Tiff(4, 1, BLACK_IS_ZERO, 1, 32).floats().of(floatBits));
        assertSamples(floats, DType.FLOAT32, 1, -2, 0.5, 3, 700);
        BufferedImage wide =
                decoded(new Tiff(2, 1, BLACK_IS_ZERO, 1, 32).signed().of(ImageBytes.ints(-7, 1 << 30)));
        assertSamples(wide, DType.INT32, 1, -7, 1 << 30);
        BufferedImage bands = decoded(new Tiff(1, 1, BLACK_IS_ZERO, 5, 8).of(bytes(1, 2, 3, 4, 250)));
        assertSamples(bands, DType.UINT8, 5, 1, 2, 3, 4, 250);
        for (BufferedImage image : List.of(signed, floats, wide, bands)) {
            refused("samplesOf", () -> Images.viewOf(image));
        }
    }

    @Test
    void aPaletteGivesItsIndices() throws IOException {
        byte[] palette = chunk("PLTE", bytes(0, 0, 0, 128, 0, 0, 0, 128, 0));
        assertSamples(decoded(png(3, 1, 8, PNG_PALETTE, bytes(0, 1, 2), palette)), DType.UINT8, 1, 0, 1, 2);
        assertSamples(decoded(png(3, 1, 2, PNG_PALETTE, bytes(0b0001_1000), palette)), DType.UINT8, 1, 0, 1, 2);
    }

    @ParameterizedTest
    @ValueSource(ints = {1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13})
    void everyTypeAndItsSubimages(int type) {
        BufferedImage image = randomised(new BufferedImage(37, 9, type));
        DType dtype = type == BufferedImage.TYPE_USHORT_GRAY ? DType.UINT16 : DType.UINT8;
        assertSamplesAreTheRasters(image, dtype);
        assertSamplesAreTheRasters(image.getSubimage(3, 2, 20, 6).getSubimage(1, 1, 11, 2), dtype);
    }

    @Test
    void bandsInBanksOfTheirOwn() {
        ColorModel rgb = new ComponentColorModel(
                ColorSpace.getInstance(ColorSpace.CS_sRGB), false, false, Transparency.OPAQUE, DataBuffer.TYPE_USHORT);
        WritableRaster planes = Raster.createBandedRaster(DataBuffer.TYPE_USHORT, 9, 4, 3, null);
        BufferedImage image = randomised(new BufferedImage(rgb, planes, false, null));
        assertSamplesAreTheRasters(image, DType.UINT16);
        assertSamplesAreTheRasters(image.getSubimage(2, 1, 5, 2), DType.UINT16);
    }

    @Test
    void aWriteToTheSamplesShowsInTheImageAndItsView() {
        BufferedImage grey = new BufferedImage(2, 1, BufferedImage.TYPE_BYTE_GRAY);
        Tensor view = Images.viewOf(grey);
        Images.samplesOf(grey).copyFrom(bytes(5, 200));
        assertEquals(200, grey.getRaster().getSample(1, 0, 0));
        assertArrayEquals(bytes(5, 5, 5, 200, 200, 200), view.toByteArray());
    }

    @Test
    void aViewScalesByTheDepthThatTheImageDeclares() {
        ColorModel twelveBits = new ComponentColorModel(
                ColorSpace.getInstance(ColorSpace.CS_GRAY),
                new int[] {12},
                false,
                false,
                Transparency.OPAQUE,
                DataBuffer.TYPE_USHORT);
        WritableRaster raster = twelveBits.createCompatibleWritableRaster(2, 1);
        raster.setPixels(0, 0, 2, 1, new int[] {300, 4095});
        Tensor view = Images.viewOf(new BufferedImage(twelveBits, raster, false, null));
        assertArrayEquals(bytes(19, 19, 19, 255, 255, 255), view.toByteArray());
    }
}
