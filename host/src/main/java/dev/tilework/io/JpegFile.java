package dev.tilework.io;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import dev.tilework.io.ImageFile.Decoded;
import java.io.EOFException;
import java.io.IOException;
import java.util.Arrays;
import java.util.Optional;
import javax.imageio.ImageReader;
import javax.imageio.plugins.jpeg.JPEGHuffmanTable;
import javax.imageio.plugins.jpeg.JPEGImageReadParam;
import javax.imageio.plugins.jpeg.JPEGQTable;

/**
 * Reads a JPEG through ImageIO, but parses the segments here: ImageIO's metadata refuses orders of segments that
 * cameras write.
 */
final class JpegFile {
    private static final int MARKER = 0xFF;
    private static final int BASELINE_FRAME = 0xC0;
    private static final int PROGRESSIVE_FRAME = 0xC2;
    private static final int HUFFMAN_TABLES = 0xC4;
    private static final int END_OF_IMAGE = 0xD9;
    private static final int START_OF_SCAN = 0xDA;
    private static final int JFIF_SEGMENT = 0xE0;
    private static final int EXIF_SEGMENT = 0xE1;
    private static final int PROFILE_SEGMENT = 0xE2;
    private static final int ADOBE_SEGMENT = 0xEE;
    private static final int COMMENT = 0xFE;
    private static final int BANDS_IN_FRAME = 5;
    private static final String EXIF = "Exif\0\0";
    private static final String XMP = "http://ns.adobe.com/xap/1.0/\0";

    private record Header(Orientation orientation, boolean hasTables) {}

    private JpegFile() {}

    static Decoded decode(ImageInput input, ImageReader reader) throws IOException {
        Header header = readSegments(input);
        long firstScan = input.getStreamPosition();
        input.rewind();
        ImageFile.checkHeader(input, reader);
        requireEnd(input, firstScan);
        return new Decoded(reader.read(0, header.hasTables() ? null : standardTables()), header.orientation());
    }

    /** A webcam's frames leave out the standard Huffman tables. */
    private static JPEGImageReadParam standardTables() {
        JPEGImageReadParam options = new JPEGImageReadParam();
        options.setDecodeTables(
                new JPEGQTable[0],
                new JPEGHuffmanTable[] {JPEGHuffmanTable.StdDCLuminance, JPEGHuffmanTable.StdDCChrominance},
                new JPEGHuffmanTable[] {JPEGHuffmanTable.StdACLuminance, JPEGHuffmanTable.StdACChrominance});
        return options;
    }

    /** Reads the segments before the pixels. Those that the reader must ignore are patched to look like comments. */
    private static Header readSegments(ImageInput input) throws IOException {
        byte[] exif = null;
        Optional<Orientation> ofXmp = Optional.empty();
        boolean jfif = false;
        boolean hasTables = false;
        int bands = 0;
        long adobeMarker = -1;
        input.seek(2);
        for (int marker = nextMarker(input); marker != START_OF_SCAN; marker = nextMarker(input)) {
            long position = input.getStreamPosition() - 1;
            byte[] content = new byte[Math.max(input.readUnsignedShort() - 2, 0)];
            input.readFully(content);
            if (marker == EXIF_SEGMENT && exif == null && startsWith(content, EXIF)) {
                exif = Arrays.copyOfRange(content, EXIF.length(), content.length);
            } else if (marker == EXIF_SEGMENT && startsWith(content, XMP)) {
                ofXmp = Orientation.ofXmp(content);
            } else if (marker == PROFILE_SEGMENT) {
                input.patch(position, COMMENT);
            } else if (marker == JFIF_SEGMENT) {
                jfif |= startsWith(content, "JFIF\0");
            } else if (marker == HUFFMAN_TABLES) {
                hasTables = true;
            } else if (marker == ADOBE_SEGMENT) {
                adobeMarker = position;
            } else if (marker >= BASELINE_FRAME && marker <= PROGRESSIVE_FRAME && content.length > BANDS_IN_FRAME) {
                bands = content[BANDS_IN_FRAME];
            }
        }
        // JFIF means YCbCr. Editors leave an Adobe segment that says otherwise, and the reader then gives up.
        if (jfif && bands == 3 && adobeMarker >= 0) {
            input.patch(adobeMarker, COMMENT);
        }
        Optional<Orientation> ofExif = Optional.ofNullable(exif).flatMap(Orientation::ofExif);
        return new Header(ofExif.orElse(ofXmp.orElse(Orientation.UPRIGHT)), hasTables);
    }

    private static boolean startsWith(byte[] content, String name) {
        return new String(content, 0, Math.min(content.length, name.length()), ISO_8859_1).equals(name);
    }

    /** Stray bytes and padding may come before a marker. */
    private static int nextMarker(ImageInput input) throws IOException {
        int previous = 0;
        int current = input.readUnsignedByte();
        while (previous != MARKER || current == MARKER || current == 0) {
            previous = current;
            current = input.readUnsignedByte();
        }
        return current;
    }

    /** Finds the end marker, so that a short file fails before its image is allocated. */
    private static void requireEnd(ImageInput input, long firstScan) throws IOException {
        input.seek(firstScan);
        byte[] chunk = new byte[1 << 14];
        byte previous = 0;
        for (int count = input.read(chunk); count > 0; count = input.read(chunk)) {
            for (int i = 0; i < count; i++) {
                if (chunk[i] == (byte) END_OF_IMAGE && previous == (byte) MARKER) {
                    return;
                }
                previous = chunk[i];
            }
        }
        throw new EOFException();
    }
}
