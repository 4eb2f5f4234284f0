package dev.tilework.io;

import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;

import dev.tilework.DType;
import dev.tilework.Ops;
import dev.tilework.Tensor;
import dev.tilework.conformance.OnDevice;
import java.awt.Transparency;
import java.awt.color.ColorSpace;
import java.awt.image.BufferedImage;
import java.awt.image.ColorModel;
import java.awt.image.ComponentColorModel;
import java.awt.image.DataBuffer;
import java.awt.image.IndexColorModel;
import java.awt.image.Raster;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.util.List;
import java.util.Random;
import javax.imageio.ImageIO;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class ImagesTest extends OnDevice {
    private static BufferedImage painted(BufferedImage image) {
        Random random = new Random(1);
        for (int i = 0; i < image.getWidth() * image.getHeight(); i++) {
            image.setRGB(i % image.getWidth(), i / image.getWidth(), random.nextInt());
        }
        return image;
    }

    private static void assertColours(BufferedImage image) {
        int channels = image.getColorModel().hasAlpha() ? 4 : 3;
        Tensor pixels = Images.viewOf(image);
        assertArrayEquals(new long[] {image.getHeight(), image.getWidth(), channels}, pixels.shape());
        float[] planes =
                Ops.stack(List.of(pixels.permute(2, 0, 1).as(DType.FLOAT32)), 0).toFloatArray();
        byte[] bytes = pixels.toByteArray();
        int count = image.getWidth() * image.getHeight();
        for (int i = 0; i < count; i++) {
            int argb = image.getRGB(i % image.getWidth(), i / image.getWidth());
            int[] rgba = {(argb >> 16) & 255, (argb >> 8) & 255, argb & 255, argb >>> 24};
            for (int channel = 0; channel < channels; channel++) {
                assertEquals(rgba[channel], bytes[i * channels + channel] & 255);
                assertEquals(rgba[channel], (int) planes[channel * count + i]);
            }
        }
    }

    @ParameterizedTest
    @ValueSource(ints = {1, 2, 3, 4, 5, 6, 7, 8, 9, 12, 13})
    void everyColourTypeAndItsSubimagesGiveRgb(int type) {
        BufferedImage image = painted(new BufferedImage(137, 23, type));
        assertColours(image);
        assertColours(image.getSubimage(3, 2, 134, 21));
        assertColours(image.getSubimage(3, 2, 20, 9).getSubimage(1, 4, 1, 2));
    }

    @Test
    void clearPalettesAndBandsInBanksOfTheirOwn() {
        byte[] levels = {0, 50, 100, -1};
        assertColours(painted(new BufferedImage(
                9, 4, BufferedImage.TYPE_BYTE_BINARY, new IndexColorModel(2, 4, levels, levels, levels, 1))));
        ColorModel rgb = new ComponentColorModel(
                ColorSpace.getInstance(ColorSpace.CS_sRGB), false, false, Transparency.OPAQUE, DataBuffer.TYPE_BYTE);
        assertColours(painted(
                new BufferedImage(rgb, Raster.createBandedRaster(DataBuffer.TYPE_BYTE, 9, 4, 3, null), false, null)));
    }

    @Test
    void greyKeepsItsSamples() {
        BufferedImage bytes = new BufferedImage(2, 1, BufferedImage.TYPE_BYTE_GRAY);
        bytes.getRaster().setPixels(0, 0, 2, 1, new int[] {10, 100});
        BufferedImage shorts = new BufferedImage(2, 1, BufferedImage.TYPE_USHORT_GRAY);
        shorts.getRaster().setPixels(0, 0, 2, 1, new int[] {10 * 257, 100 * 257});
        for (BufferedImage image : List.of(bytes, shorts)) {
            assertArrayEquals(new long[] {1, 2, 3}, Images.viewOf(image).shape());
            assertArrayEquals(
                    new byte[] {10, 10, 10, 100, 100, 100}, Images.viewOf(image).toByteArray());
        }
        ColorModel clear = new ComponentColorModel(
                ColorSpace.getInstance(ColorSpace.CS_GRAY),
                true,
                false,
                Transparency.TRANSLUCENT,
                DataBuffer.TYPE_BYTE);
        BufferedImage withAlpha = new BufferedImage(clear, clear.createCompatibleWritableRaster(1, 1), false, null);
        withAlpha.getRaster().setPixel(0, 0, new int[] {100, 7});
        assertArrayEquals(
                new byte[] {100, 100, 100, 7}, Images.viewOf(withAlpha).toByteArray());
    }

    @ParameterizedTest
    @ValueSource(ints = {BufferedImage.TYPE_3BYTE_BGR, BufferedImage.TYPE_INT_RGB, BufferedImage.TYPE_4BYTE_ABGR})
    void aViewSharesThePixels(int type) {
        BufferedImage image = new BufferedImage(4, 3, type);
        Tensor pixel = Images.viewOf(image).select(0, 2).select(0, 1).slice(0, 0, 3);
        image.setRGB(1, 2, 0xFF01_0203);
        assertArrayEquals(new byte[] {1, 2, 3}, pixel.toByteArray());
        pixel.copyFrom(new byte[] {4, 5, 6});
        assertEquals(0xFF04_0506, image.getRGB(1, 2));
    }

    @ParameterizedTest
    @ValueSource(ints = {1, 3, 4})
    void aTensorComesBackFromAPng(int channels) throws IOException {
        byte[] values = new byte[5 * 7 * channels];
        new Random(1).nextBytes(values);
        ByteArrayOutputStream png = new ByteArrayOutputStream();
        ImageIO.write(Images.toImage(Tensor.of(values, DType.UINT8, 5, 7, channels)), "png", png);
        assertArrayEquals(
                values,
                Images.samplesOf(ImageIO.read(new ByteArrayInputStream(png.toByteArray())))
                        .toByteArray());
    }

    @Test
    void onlyPixelsBecomeAnImage() {
        assertEquals(3, Images.toImage(zeros(DType.UINT8, 2, 3)).getWidth());
        refused("float32 [2, 2, 3]", () -> Images.toImage(zeros(DType.FLOAT32, 2, 2, 3)));
        refused("permute", () -> Images.toImage(zeros(DType.UINT8, 3, 8, 8)));
        refused("0 elements", () -> Images.toImage(zeros(DType.UINT8, 0, 8, 3)));
    }
}
