package dev.tilework.io;

import static dev.tilework.io.ImageBytes.BLACK_IS_ZERO;
import static dev.tilework.io.ImageBytes.CMYK;
import static dev.tilework.io.ImageBytes.LAB;
import static dev.tilework.io.ImageBytes.PALETTE;
import static dev.tilework.io.ImageBytes.PNG_RGB;
import static dev.tilework.io.ImageBytes.RGB;
import static dev.tilework.io.ImageBytes.bytes;
import static dev.tilework.io.ImageBytes.find;
import static dev.tilework.io.ImageBytes.joined;
import static dev.tilework.io.ImageBytes.png;
import static dev.tilework.io.ImageBytes.shorts;
import static dev.tilework.io.ImageBytes.text;
import static dev.tilework.io.ImageBytes.written;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertSame;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.tilework.DType;
import dev.tilework.Tensor;
import dev.tilework.conformance.ChildJvm;
import dev.tilework.conformance.OnDevice;
import dev.tilework.io.ImageBytes.Tiff;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.SequenceInputStream;
import java.lang.management.ManagementFactory;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Random;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class BadImageFilesTest extends OnDevice {
    @TempDir
    Path folder;

    private void assertRefused(String cause, byte[] content) throws IOException {
        Path file = Files.write(folder.resolve("upload.jpg"), content);
        String ofFile =
                assertThrows(TensorFileException.class, () -> Images.read(file)).getMessage();
        assertTrue(ofFile.startsWith(file + ": ") && ofFile.contains(cause), ofFile);
        String ofStream = assertThrows(TensorFileException.class, () -> Images.read(new ByteArrayInputStream(content)))
                .getMessage();
        assertEquals(ofFile.replace(file.toString(), "the stream"), ofStream);
    }

    private void assertRefusedCheaply(String cause, byte[] content) throws IOException {
        com.sun.management.ThreadMXBean threads = (com.sun.management.ThreadMXBean) ManagementFactory.getThreadMXBean();
        long before = threads.getCurrentThreadAllocatedBytes();
        assertRefused(cause, content);
        long allocated = threads.getCurrentThreadAllocatedBytes() - before;
        assertTrue(allocated < 32 << 20, allocated + " bytes");
    }

    private static byte[] noise(String format) throws IOException {
        byte[] values = new byte[40 * 40 * 3];
        new Random(1).nextBytes(values);
        return written(Images.toImage(Tensor.of(values, DType.UINT8, 40, 40, 3)), format);
    }

    private static byte[] overwritten(byte[] file, int at, byte[] part) {
        System.arraycopy(part, 0, file, at, part.length);
        return file;
    }

    private static byte[] jpegClaiming(int side) throws IOException {
        byte[] file = noise("jpeg");
        return overwritten(file, find(file, bytes(0xFF, 0xC0)) + 5, shorts(side, side));
    }

    @ParameterizedTest
    @ValueSource(strings = {"jpeg", "png", "gif", "bmp", "tiff"})
    void aFileThatIsCutShort(String format) throws IOException {
        byte[] whole = noise(format);
        for (int length = 12; length < whole.length - 8; length += 1 + length / 8) {
            assertRefused("it is truncated", Arrays.copyOf(whole, length));
        }
    }

    @Test
    void aShortFileIsRefusedBeforeItsImageIsAllocated() throws IOException {
        assertRefusedCheaply("it is truncated", Arrays.copyOf(jpegClaiming(12_000), 900));
        assertRefusedCheaply("it is truncated", Arrays.copyOf(png(12_000, 12_000, 8, PNG_RGB, bytes(1)), 45));
        byte[] tiff = new Tiff(12_000, 12_000, RGB, 3, 8).of(new byte[100]);
        assertRefusedCheaply("it is truncated", Arrays.copyOf(tiff, tiff.length - 1));
    }

    @Test
    void damagedPixels() throws IOException {
        byte[] png = noise("png");
        png[png.length / 2] ^= 1;
        assertRefused("IDAT chunk does not match its checksum", png);
        byte[] jpeg = noise("jpeg");
        assertRefused("it is damaged", joined(Arrays.copyOf(jpeg, jpeg.length - 300), bytes(0xFF, 0xD9)));
        byte[] gif = noise("gif");
        assertRefused("it is damaged", overwritten(gif, 800, bytes(0xFF, 0xFF, 0xFF)));
        assertRefused("it is damaged", png(1, 1, 7, PNG_RGB, bytes(1, 2, 3)));
    }

    @Test
    void aHeaderThatClaimsABillionPixels() throws IOException {
        String cause = "claims 32000 x 32000 pixels, but the limit is 178,956,970";
        assertRefusedCheaply(cause, jpegClaiming(32_000));
        assertRefusedCheaply(cause, png(32_000, 32_000, 8, PNG_RGB, bytes(1)));
        assertRefusedCheaply(cause, new Tiff(32_000, 32_000, RGB, 3, 8).of(bytes(1)));
        assertRefusedCheaply(
                cause,
                new Tiff(1, 1, RGB, 3, 8).with(322, 32_000).with(323, 32_000).of(bytes(1)));
        assertRefusedCheaply(cause, overwritten(noise("gif"), 6, bytes(0, 0x7D, 0, 0x7D)));
        assertRefusedCheaply(cause, overwritten(noise("bmp"), 18, bytes(0, 0x7D, 0, 0, 0, 0x7D, 0, 0)));
    }

    @Test
    void aPictureTooLargeForTheHeap() {
        assertEquals(
                "", ChildJvm.run(BadImageFilesTest.class, "underASmallHeap", Map.of(), "-Xmx128m", ChildJvm.SCOPED));
    }

    static void underASmallHeap() throws IOException {
        for (byte[] file : List.of(
                jpegClaiming(13_000),
                png(13_000, 13_000, 8, PNG_RGB, bytes(1)),
                new Tiff(13_000, 13_000, RGB, 3, 8).of(bytes(1)),
                overwritten(noise("gif"), 6, bytes(0, 0x32, 0, 0x32)))) {
            String message = assertThrows(TensorFileException.class, () -> Images.read(new ByteArrayInputStream(file)))
                    .getMessage();
            assertTrue(message.contains("raise -Xmx"), message);
        }
    }

    @Test
    void whatIsNoImage() throws IOException {
        assertRefused("it is text, perhaps from a failed download, and starts '<html>'", text("<html>\n404"));
        assertRefused("it is empty", bytes());
        assertRefused("it is not a JPEG, PNG, GIF, BMP or TIFF image", bytes(0, 0, 8, 2, 1, 2));
    }

    @Test
    void aFormatWithNoReaderIsNamed() throws IOException {
        assertRefused("WebP", text("RIFF\n\1\0\0WEBPVP8 "));
        assertRefused("HEIC", text("\0\0\0\30ftypheic\0\0\0\0mif1heic"));
        assertRefused("HEIC", text("\0\0\0\30ftypmif1\0\0\0\0mif1heic"));
        assertRefused("AVIF", text("\0\0\0\30ftypavif\0\0\0\0avifmif1"));
        assertRefused("AVIF", text("\0\0\0\30ftypmif1\0\0\0\0mif1avif"));
        assertRefused("BigTIFF", text("II+\0\10\0\0\0"));
    }

    @Test
    void samplesWithNoRgbForm() throws IOException {
        assertRefused("samplesOf", new Tiff(1, 1, BLACK_IS_ZERO, 1, 32).floats().of(new byte[4]));
        assertRefused("samplesOf", new Tiff(1, 1, BLACK_IS_ZERO, 1, 16).signed().of(new byte[2]));
        assertRefused("5 bands", new Tiff(1, 1, BLACK_IS_ZERO, 5, 8).of(new byte[5]));
    }

    @Test
    void tiffsThatImageIoWouldMisread() throws IOException {
        assertRefused(
                "float samples of 16 bits",
                new Tiff(1, 1, BLACK_IS_ZERO, 1, 16).floats().of(new byte[2]));
        assertRefused(
                "signed samples of 8 bits",
                new Tiff(1, 1, BLACK_IS_ZERO, 1, 8).signed().of(new byte[1]));
        assertRefused("CMYK", new Tiff(1, 1, CMYK, 4, 16).of(new byte[8]));
        assertRefused("Lab", new Tiff(1, 1, LAB, 3, 8).of(new byte[3]));
        assertRefused("a palette and 2 bands", new Tiff(1, 1, PALETTE, 2, 8).of(new byte[2]));
    }

    @ParameterizedTest
    @ValueSource(ints = {0, 30, 900})
    void aFailedStreamIsNotBlamedOnTheImage(int bytesBefore) throws IOException {
        IOException reset = new IOException("connection reset");
        InputStream broken = new InputStream() {
            @Override
            public int read() throws IOException {
                throw reset;
            }

            @Override
            public int read(byte[] into, int offset, int length) throws IOException {
                throw reset;
            }
        };
        InputStream in = new SequenceInputStream(new ByteArrayInputStream(noise("png"), 0, bytesBefore), broken);
        assertSame(reset, assertThrows(IOException.class, () -> Images.read(in)));
    }

    @Test
    void noFileAtAll() {
        assertThrows(NoSuchFileException.class, () -> Images.read(folder.resolve("missing.png")));
        refused("the path is null", () -> Images.read((Path) null));
        refused("the stream is null", () -> Images.read((InputStream) null));
    }
}
