package dev.tilework.io;

import static dev.tilework.io.ImageBytes.BLACK_IS_ZERO;
import static dev.tilework.io.ImageBytes.CMYK;
import static dev.tilework.io.ImageBytes.PALETTE;
import static dev.tilework.io.ImageBytes.PNG_GREY;
import static dev.tilework.io.ImageBytes.PNG_GREY_ALPHA;
import static dev.tilework.io.ImageBytes.PNG_PALETTE;
import static dev.tilework.io.ImageBytes.PNG_RGB;
import static dev.tilework.io.ImageBytes.PNG_RGBA;
import static dev.tilework.io.ImageBytes.RGB;
import static dev.tilework.io.ImageBytes.WHITE_IS_ZERO;
import static dev.tilework.io.ImageBytes.adobeSegment;
import static dev.tilework.io.ImageBytes.bytes;
import static dev.tilework.io.ImageBytes.chunk;
import static dev.tilework.io.ImageBytes.decoded;
import static dev.tilework.io.ImageBytes.deflated;
import static dev.tilework.io.ImageBytes.exif;
import static dev.tilework.io.ImageBytes.exifSegment;
import static dev.tilework.io.ImageBytes.find;
import static dev.tilework.io.ImageBytes.inserted;
import static dev.tilework.io.ImageBytes.joined;
import static dev.tilework.io.ImageBytes.jpeg;
import static dev.tilework.io.ImageBytes.orientationEntry;
import static dev.tilework.io.ImageBytes.png;
import static dev.tilework.io.ImageBytes.segment;
import static dev.tilework.io.ImageBytes.shorts;
import static dev.tilework.io.ImageBytes.text;
import static dev.tilework.io.ImageBytes.written;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertSame;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.tilework.DType;
import dev.tilework.Device;
import dev.tilework.Tensor;
import dev.tilework.conformance.OnDevice;
import dev.tilework.io.ImageBytes.Tiff;
import java.awt.color.ColorSpace;
import java.awt.color.ICC_Profile;
import java.awt.image.BufferedImage;
import java.awt.image.DataBuffer;
import java.awt.image.Raster;
import java.awt.image.WritableRaster;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteOrder;
import java.nio.file.FileSystem;
import java.nio.file.FileSystems;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.IntStream;
import javax.imageio.IIOImage;
import javax.imageio.ImageIO;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** The expected pixels are Pillow's, but for deep grey, which Pillow clips. */
class ImageFilesTest extends OnDevice {
    private static final int LOSSY = 2;

    /** The end of the JFIF segment, which ImageIO writes first. */
    private static final int AFTER_JFIF = 20;

    @TempDir
    Path folder;

    private static Tensor read(byte[] file) throws IOException {
        return Images.read(new ByteArrayInputStream(file));
    }

    private static void assertRow(byte[] file, int... rgb) throws IOException {
        Tensor pixels = read(file);
        assertArrayEquals(new long[] {1, rgb.length / 3, 3}, pixels.shape());
        assertArrayEquals(bytes(rgb), pixels.toByteArray());
    }

    private static void assertGreyRow(byte[] file, int... levels) throws IOException {
        assertRow(file, IntStream.of(levels).flatMap(v -> IntStream.of(v, v, v)).toArray());
    }

    private static void assertFlat(Tensor pixels, int... rgb) {
        byte[] values = pixels.toByteArray();
        assertEquals(3, pixels.shape()[2]);
        for (int i = 0; i < values.length; i++) {
            assertEquals(rgb[i % 3], values[i] & 255, LOSSY);
        }
    }

    /** 16 wide and 8 high. */
    private static BufferedImage flat(int rgb) {
        BufferedImage image = new BufferedImage(16, 8, BufferedImage.TYPE_INT_RGB);
        IntStream.range(0, 128).forEach(i -> image.setRGB(i % 16, i / 16, rgb));
        return image;
    }

    private static byte[] flatJpeg() throws IOException {
        return jpeg(new IIOImage(flat(0xC8_3C28), null, null), false);
    }

    private static byte[] fourBandJpeg(int... stored) throws IOException {
        WritableRaster raster = Raster.createInterleavedRaster(DataBuffer.TYPE_BYTE, 8, 8, 4, null);
        IntStream.range(0, 64).forEach(i -> raster.setPixel(i % 8, i / 8, stored));
        return jpeg(new IIOImage(raster, null, null), false);
    }

    private static byte[] exifOf(int orientation) {
        return exif(ByteOrder.BIG_ENDIAN, orientationEntry(orientation));
    }

    private static void assertTurned(boolean turned, byte[] file) throws IOException {
        Tensor pixels = read(file);
        assertArrayEquals(turned ? new long[] {16, 8, 3} : new long[] {8, 16, 3}, pixels.shape());
        assertFlat(pixels, 200, 60, 40);
    }

    /** The stored image has the rows abc and def. */
    @ParameterizedTest
    @CsvSource({
        "1, abc def",
        "2, cba fed",
        "3, fed cba",
        "4, def abc",
        "5, ad be cf",
        "6, da eb fc",
        "7, fc eb da",
        "8, cf be ad",
        "0, abc def",
        "9, abc def"
    })
    void everyOrientationComesUpright(int tag, String upright) throws IOException {
        // A letter is a block of 8 x 8 pixels, which JPEG keeps flat.
        byte[] levels = new byte[24 * 16];
        for (int i = 0; i < levels.length; i++) {
            levels[i] = (byte) (40 * (i / 24 / 8 * 3 + i % 24 / 8));
        }
        BufferedImage image = Images.toImage(Tensor.of(levels, DType.UINT8, 16, 24));
        byte[] png = written(image, "png");
        byte[] littleEndian = exif(ByteOrder.LITTLE_ENDIAN, orientationEntry(tag));
        byte[] jpeg = jpeg(new IIOImage(image, null, null), false);
        byte[] xmp = text("<rdf:Description tiff:Orientation=\"" + tag + "\"/>");
        byte[] staleXmp = text("<tiff:Orientation>" + (tag == 3 ? 6 : 3) + "</tiff:Orientation>");
        byte[] xmpName = text("http://ns.adobe.com/xap/1.0/\0");
        byte[] hex = text("\nexif\n      32\n457869660000\n" + HexFormat.of().formatHex(exifOf(tag)) + "\n");
        int end = png.length - 12;
        String[] rows = upright.split(" ", -1);
        int width = 8 * rows[0].length();
        for (byte[] file : List.of(
                inserted(jpeg(new IIOImage(image, null, null), false), AFTER_JFIF, exifSegment(exifOf(tag))),
                inserted(png, find(png, text("IDAT")) - 4, chunk("eXIf", littleEndian)),
                inserted(png, png.length - 12, chunk("eXIf", exifOf(tag))),
                inserted(jpeg, AFTER_JFIF, exifSegment(exif(ByteOrder.BIG_ENDIAN)), segment(0xE1, xmpName, xmp)),
                inserted(jpeg, AFTER_JFIF, exifSegment(exifOf(tag)), segment(0xE1, xmpName, staleXmp)),
                inserted(png, end, chunk("iTXt", text("XML:com.adobe.xmp\0\0\0\0\0"), xmp)),
                inserted(png, end, chunk("iTXt", text("XML:com.adobe.xmp\0\1\0en\0\0"), deflated(xmp))),
                inserted(png, end, chunk("tEXt", text("Raw profile type exif\0"), hex)),
                inserted(png, end, chunk("zTXt", text("Raw profile type exif\0\0"), deflated(hex))),
                new Tiff(24, 16, BLACK_IS_ZERO, 1, 8).xmp(xmp).of(levels),
                new Tiff(24, 16, BLACK_IS_ZERO, 1, 8).with(274, tag).of(levels))) {
            Tensor pixels = read(file);
            assertArrayEquals(new long[] {8L * rows.length, width, 3}, pixels.shape());
            assertTrue(pixels.isContiguous());
            byte[] values = pixels.toByteArray();
            for (int i = 0; i < values.length; i++) {
                char letter = rows[i / 3 / width / 8].charAt(i / 3 % width / 8);
                assertEquals(40 * (letter - 'a'), values[i] & 255, LOSSY);
            }
        }
    }

    @Test
    void exifIsFoundInAnyOrderOfSegments() throws IOException {
        byte[] file = flatJpeg();
        byte[] exif = exifSegment(exifOf(6));
        byte[] xmp = segment(0xE1, text("http://ns.adobe.com/xap/1.0/\0<x/>"));
        assertTurned(true, inserted(file, 2, exif));
        assertTurned(true, joined(Arrays.copyOf(file, 2), exif, Arrays.copyOfRange(file, AFTER_JFIF, file.length)));
        assertTurned(true, inserted(file, find(file, bytes(0xFF, 0xDA)), exif));
        assertTurned(true, inserted(file, AFTER_JFIF, xmp, bytes(0, 0, 0xFF), exif, exifSegment(exifOf(1))));
        assertTurned(true, inserted(file, AFTER_JFIF, exif, adobeSegment(0)));
        assertTurned(true, joined(inserted(file, 2, exif), text("a motion photo's video")));
    }

    @Test
    void sloppyTagsDoNotHideTheOrientation() throws IOException {
        int[] shortDate = {306, 2, 4, 0x3230_3200};
        int[] pastTheEnd = {305, 2, 50, 9999};
        int[] loopingPointer = {34665, 4, 1, 8};
        byte[] block = exif(ByteOrder.BIG_ENDIAN, orientationEntry(6), pastTheEnd, shortDate, loopingPointer);
        assertTurned(true, inserted(flatJpeg(), AFTER_JFIF, exifSegment(block)));
    }

    @Test
    void damagedExifCountsAsUpright() throws IOException {
        for (byte[] block : List.of(bytes(), text("junk"), Arrays.copyOf(exifOf(6), 11), text("MM\0*zzzz"))) {
            assertTurned(false, inserted(flatJpeg(), AFTER_JFIF, exifSegment(block)));
            byte[] png = written(flat(0xC8_3C28), "png");
            assertTurned(false, inserted(png, png.length - 12, chunk("eXIf", block)));
        }
    }

    @Test
    void aProgressiveJpeg() throws IOException {
        assertFlat(read(jpeg(new IIOImage(flat(0xC8_3C28), null, null), true)), 200, 60, 40);
    }

    @Test
    void aWebcamFrameWithNoHuffmanTables() throws IOException {
        byte[] file = flatJpeg();
        byte[] scan = Arrays.copyOfRange(file, find(file, bytes(0xFF, 0xDA)), file.length);
        assertFlat(read(joined(Arrays.copyOf(file, find(file, bytes(0xFF, 0xC4))), scan)), 200, 60, 40);
    }

    @Test
    void aTiffOfSixteenBitDifferences() throws IOException {
        byte[] differences = deflated(shorts(0x01FF, 0x8000, 0xFF00, 1, 0x1000, 0x0400));
        assertRow(new Tiff(2, 1, RGB, 3, 16).with(259, 8).with(317, 2).of(differences), 1, 128, 255, 2, 144, 3);
    }

    @Test
    void cmykIsNotWashedOut() throws IOException {
        // The inks are 55, 138, 204 and 46. A .jpg file stores them inverted, and YCCK stores the first three as YCbCr.
        byte[] cmykJpeg = inserted(fourBandJpeg(200, 117, 51, 209), 2, adobeSegment(0));
        byte[] ycckJpeg = inserted(fourBandJpeg(121, 175, 81, 209), 2, adobeSegment(2));
        byte[] tiff = new Tiff(1, 1, CMYK, 4, 8).of(bytes(55, 138, 204, 46));
        for (byte[] file : List.of(cmykJpeg, ycckJpeg, tiff)) {
            assertFlat(read(file), 164, 96, 42);
            assertFlat(Images.viewOf(decoded(file)), 164, 96, 42);
        }
        assertRow(tiff, 164, 96, 42);
        assertFlat(read(new Tiff(8, 8, CMYK, 4, 8).with(259, 7).of(fourBandJpeg(55, 138, 204, 46))), 164, 96, 42);
    }

    @Test
    void aColourProfileIsNotApplied() throws IOException {
        byte[] profile = ICC_Profile.getInstance(ColorSpace.CS_LINEAR_RGB).getData();
        byte[] jpeg = inserted(flatJpeg(), AFTER_JFIF, segment(0xE2, text("ICC_PROFILE\0\1\1"), profile));
        byte[] tiff = new Tiff(1, 1, RGB, 3, 8).profile(profile).of(bytes(200, 60, 40));
        for (byte[] file : List.of(jpeg, tiff)) {
            assertFlat(read(file), 200, 60, 40);
            assertFlat(Images.viewOf(decoded(file)), 229, 133, 110);
        }
        assertRow(new Tiff(1, 1, CMYK, 4, 8).profile(profile).of(bytes(55, 138, 204, 46)), 164, 96, 42);
        byte[] secondOfThreeParts = segment(0xE2, text("ICC_PROFILE\0\2\3"), profile);
        assertFlat(read(inserted(flatJpeg(), AFTER_JFIF, secondOfThreeParts)), 200, 60, 40);
    }

    @Test
    void greyOfEveryDepthIsRepeated() throws IOException {
        byte[] grey = png(4, 1, 8, PNG_GREY, bytes(10, 64, 128, 200));
        assertGreyRow(grey, 10, 64, 128, 200);
        assertArrayEquals(read(grey).toByteArray(), Images.viewOf(decoded(grey)).toByteArray());
        assertGreyRow(png(3, 1, 1, PNG_GREY, bytes(0b1010_0000)), 255, 0, 255);
        assertGreyRow(png(4, 1, 2, PNG_GREY, bytes(0b0001_1011)), 0, 85, 170, 255);
        assertGreyRow(png(2, 1, 4, PNG_GREY, bytes(0x3E)), 51, 238);
        assertGreyRow(png(4, 1, 16, PNG_GREY, shorts(100, 200, 32_896, 65_535)), 0, 1, 128, 255);
        assertGreyRow(new Tiff(2, 1, WHITE_IS_ZERO, 1, 8).of(bytes(0, 55)), 255, 200);
        assertGreyRow(new Tiff(2, 1, WHITE_IS_ZERO, 1, 1).of(bytes(0b1000_0000)), 0, 255);
    }

    @Test
    void twelveBitGreyIsScaled() throws IOException {
        byte[] file = new Tiff(4, 1, BLACK_IS_ZERO, 1, 12).of(bytes(0x06, 0x41, 0x2C, 0x80, 0x0F, 0xFF));
        assertGreyRow(file, 6, 19, 128, 255);
        assertArrayEquals(read(file).toByteArray(), Images.viewOf(decoded(file)).toByteArray());
        assertGreyRow(new Tiff(2, 1, BLACK_IS_ZERO, 1, 12).of(bytes(0x06, 0x40, 0x00)), 6, 0);
    }

    @Test
    void alphaIsDropped() throws IOException {
        assertRow(png(2, 1, 8, PNG_RGBA, bytes(1, 2, 3, 0, 4, 5, 6, 99)), 1, 2, 3, 4, 5, 6);
        assertGreyRow(png(2, 1, 8, PNG_GREY_ALPHA, bytes(70, 0, 90, 128)), 70, 90);
        assertGreyRow(png(2, 1, 8, PNG_GREY, bytes(70, 90), chunk("tRNS", shorts(70))), 70, 90);
        byte[] jpegInTiff = new Tiff(8, 8, RGB, 4, 8).with(259, 7).with(338, 2).of(fourBandJpeg(200, 60, 40, 99));
        assertFlat(read(jpegInTiff), 200, 60, 40);
        byte[] premultiplied = new Tiff(2, 1, RGB, 4, 8).with(338, 1).of(bytes(10, 50, 100, 100, 0, 0, 0, 0));
        assertRow(premultiplied, 25, 127, 255, 0, 0, 0);
    }

    @Test
    void deepColourKeepsItsHighByte() throws IOException {
        assertRow(png(1, 1, 16, PNG_RGB, shorts(0x00FF, 0x80FF, 0xFF00)), 0, 128, 255);
        assertRow(png(1, 1, 16, PNG_RGBA, shorts(0x00FF, 0x80FF, 0xFF00, 0)), 0, 128, 255);
    }

    @Test
    void palettesAreLookedUp() throws IOException {
        byte[] palette = chunk("PLTE", bytes(1, 2, 3, 40, 50, 60));
        assertRow(png(2, 1, 8, PNG_PALETTE, bytes(1, 0), palette), 40, 50, 60, 1, 2, 3);
        assertRow(png(2, 1, 4, PNG_PALETTE, bytes(0x10), palette, chunk("tRNS", bytes(0, 9))), 40, 50, 60, 1, 2, 3);
        int[] levels =
                IntStream.of(1, 40, 2, 50, 3, 60).map(level -> level << 8).toArray();
        assertRow(new Tiff(2, 1, PALETTE, 1, 1).with(320, levels).of(bytes(0x80)), 40, 50, 60, 1, 2, 3);
    }

    /** ImageIO writes interlaced GIFs, whose passes depend on the height. */
    @ParameterizedTest
    @ValueSource(ints = {1, 2, 3, 4, 5, 9})
    void losslessFormatsAreExactWhateverTheFileIsCalled(int height) throws IOException {
        byte[] values = new byte[height * 7 * 3];
        new Random(height).nextBytes(values);
        BufferedImage image = Images.toImage(Tensor.of(values, DType.UINT8, height, 7, 3));
        for (String format : List.of("png", "bmp", "gif", "tiff")) {
            Tensor pixels = Images.read(Files.write(folder.resolve("photo.jpg"), written(image, format)));
            assertArrayEquals(new long[] {height, 7, 3}, pixels.shape(), format);
            assertArrayEquals(values, pixels.toByteArray(), format);
        }
    }

    @Test
    void aGifFrameIsPlacedOnItsScreen() throws IOException {
        byte[] screen = joined(text("GIF89a"), bytes(3, 0, 1, 0, 0x80, 0, 0), bytes(1, 2, 3, 40, 50, 60));
        byte[] onePixelFromTheLeft = bytes(',', 1, 0, 0, 0, 1, 0, 1, 0, 0, 2, 2, 0x4C, 1, 0, ';');
        assertRow(joined(screen, onePixelFromTheLeft), 1, 2, 3, 40, 50, 60, 1, 2, 3);
    }

    @Test
    void theResultIsOwnedAndWritable() throws IOException {
        long before = Device.cpu().memory().liveBytes();
        Tensor pixels = read(png(1, 1, 8, PNG_GREY, bytes(7)));
        assertSame(Device.cpu(), pixels.device());
        assertEquals(DType.UINT8, pixels.dtype());
        assertTrue(Device.cpu().memory().liveBytes() > before);
        pixels.copyFrom(bytes(1, 2, 3));
        assertArrayEquals(bytes(1, 2, 3), pixels.toByteArray());
        pixels.close();
        assertEquals(before, Device.cpu().memory().liveBytes());
    }

    @Test
    void aStreamStaysOpenAndNoCacheIsWritten() throws IOException {
        Path file = Files.write(folder.resolve("photo.jpg"), flatJpeg());
        Path cache = Files.createDirectory(folder.resolve("cache"));
        ImageIO.setCacheDirectory(cache.toFile());
        // With its folder gone, any attempt to write a cache fails.
        Files.delete(cache);
        try (InputStream in = Files.newInputStream(file)) {
            assertFlat(Images.read(in), 200, 60, 40);
            assertEquals(-1, in.read());
        } finally {
            ImageIO.setCacheDirectory(null);
        }
    }

    @Test
    void aPathInsideAJar() throws IOException {
        try (FileSystem jar = FileSystems.newFileSystem(folder.resolve("a.jar"), Map.of("create", "true"))) {
            Path entry = Files.write(jar.getPath("photo.tif"), written(flat(0xC8_3C28), "tiff"));
            assertFlat(Images.read(entry), 200, 60, 40);
        }
    }
}
