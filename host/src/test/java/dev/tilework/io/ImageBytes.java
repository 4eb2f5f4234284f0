package dev.tilework.io;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.awt.image.BufferedImage;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.Arrays;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.IntStream;
import java.util.zip.CRC32;
import java.util.zip.DeflaterOutputStream;
import javax.imageio.IIOImage;
import javax.imageio.ImageIO;
import javax.imageio.ImageWriteParam;
import javax.imageio.ImageWriter;
import javax.imageio.stream.ImageOutputStream;
import javax.imageio.stream.MemoryCacheImageOutputStream;

/** Writes image files for tests: byte by byte where ImageIO's writers cannot make the kind. */
final class ImageBytes {
    static final int PNG_GREY = 0;
    static final int PNG_RGB = 2;
    static final int PNG_PALETTE = 3;
    static final int PNG_GREY_ALPHA = 4;
    static final int PNG_RGBA = 6;

    static final int WHITE_IS_ZERO = 0;
    static final int BLACK_IS_ZERO = 1;
    static final int RGB = 2;
    static final int PALETTE = 3;
    static final int CMYK = 5;
    static final int LAB = 8;

    private ImageBytes() {}

    static byte[] bytes(int... values) {
        byte[] bytes = new byte[values.length];
        for (int i = 0; i < values.length; i++) {
            bytes[i] = (byte) values[i];
        }
        return bytes;
    }

    /** Big-endian, as the PNG and TIFF files here are. */
    static byte[] shorts(int... values) {
        ByteBuffer buffer = ByteBuffer.allocate(2 * values.length);
        IntStream.of(values).forEach(value -> buffer.putShort((short) value));
        return buffer.array();
    }

    static byte[] ints(int... values) {
        ByteBuffer buffer = ByteBuffer.allocate(4 * values.length);
        buffer.asIntBuffer().put(values);
        return buffer.array();
    }

    static byte[] text(String text) {
        return text.getBytes(ISO_8859_1);
    }

    static byte[] joined(byte[]... parts) {
        ByteArrayOutputStream all = new ByteArrayOutputStream();
        Arrays.stream(parts).forEach(all::writeBytes);
        return all.toByteArray();
    }

    static byte[] inserted(byte[] file, int at, byte[]... parts) {
        return joined(Arrays.copyOf(file, at), joined(parts), Arrays.copyOfRange(file, at, file.length));
    }

    static int find(byte[] file, byte[] part) {
        int at = new String(file, ISO_8859_1).indexOf(new String(part, ISO_8859_1));
        assertTrue(at >= 0, "the file lacks " + Arrays.toString(part));
        return at;
    }

    static byte[] written(BufferedImage image, String format) throws IOException {
        ByteArrayOutputStream file = new ByteArrayOutputStream();
        assertTrue(ImageIO.write(image, format, file), format);
        return file.toByteArray();
    }

    static BufferedImage decoded(byte[] file) throws IOException {
        return ImageIO.read(new ByteArrayInputStream(file));
    }

    /** A JPEG of the best quality. A bare raster is stored with no change of colours. */
    static byte[] jpeg(IIOImage image, boolean progressive) throws IOException {
        ImageWriter writer = ImageIO.getImageWritersByFormatName("jpeg").next();
        ImageWriteParam options = writer.getDefaultWriteParam();
        options.setCompressionMode(ImageWriteParam.MODE_EXPLICIT);
        options.setCompressionQuality(1);
        options.setProgressiveMode(progressive ? ImageWriteParam.MODE_DEFAULT : ImageWriteParam.MODE_DISABLED);
        ByteArrayOutputStream file = new ByteArrayOutputStream();
        try (ImageOutputStream out = new MemoryCacheImageOutputStream(file)) {
            writer.setOutput(out);
            writer.write(null, image, options);
        } finally {
            writer.dispose();
        }
        return file.toByteArray();
    }

    static byte[] segment(int marker, byte[]... content) {
        return joined(bytes(0xFF, marker), shorts(joined(content).length + 2), joined(content));
    }

    static byte[] exifSegment(byte[] block) {
        return segment(0xE1, text("Exif\0\0"), block);
    }

    static byte[] adobeSegment(int transform) {
        return segment(0xEE, text("Adobe"), shorts(100, 0, 0), bytes(transform));
    }

    /** Each entry is a tag, a type, a count, and a short value or an offset. */
    static byte[] exif(ByteOrder order, int[]... entries) {
        ByteBuffer block = ByteBuffer.allocate(14 + 12 * entries.length).order(order);
        block.put(text(order.equals(ByteOrder.BIG_ENDIAN) ? "MM" : "II"));
        block.putShort((short) 42).putInt(8).putShort((short) entries.length);
        for (int[] entry : entries) {
            block.putShort((short) entry[0]).putShort((short) entry[1]).putInt(entry[2]);
            if (entry[1] == 3) {
                block.putShort((short) entry[3]).putShort((short) 0);
            } else {
                block.putInt(entry[3]);
            }
        }
        return block.array();
    }

    static int[] orientationEntry(int value) {
        return new int[] {274, 3, 1, value};
    }

    static byte[] chunk(String type, byte[]... content) {
        byte[] named = joined(text(type), joined(content));
        CRC32 checksum = new CRC32();
        checksum.update(named);
        return joined(ints(named.length - 4), named, ints((int) checksum.getValue()));
    }

    static byte[] deflated(byte[] content) throws IOException {
        ByteArrayOutputStream data = new ByteArrayOutputStream();
        try (DeflaterOutputStream out = new DeflaterOutputStream(data)) {
            out.write(content);
        }
        return data.toByteArray();
    }

    /** A PNG with one row of data, whatever height it claims. */
    static byte[] png(int width, int height, int depth, int colourType, byte[] row, byte[]... chunks)
            throws IOException {
        return joined(
                text("\u0089PNG\r\n\u001A\n"),
                chunk("IHDR", ints(width, height), bytes(depth, colourType, 0, 0, 0)),
                joined(chunks),
                chunk("IDAT", deflated(joined(bytes(0), row))),
                chunk("IEND"));
    }

    /** A TIFF of one strip. */
    static final class Tiff {
        private record Field(int type, int count, byte[] value) {}

        private final Map<Integer, Field> fields = new TreeMap<>();

        Tiff(int width, int height, int colours, int bands, int bits) {
            with(256, width).with(257, height).with(259, 1).with(262, colours).with(277, bands);
            with(258, IntStream.range(0, bands).map(_ -> bits).toArray());
        }

        Tiff with(int tag, int... values) {
            fields.put(tag, new Field(3, values.length, shorts(values)));
            return this;
        }

        Tiff signed() {
            return with(339, 2);
        }

        Tiff floats() {
            return with(339, 3);
        }

        Tiff xmp(byte[] packet) {
            fields.put(700, new Field(1, packet.length, packet));
            return this;
        }

        Tiff profile(byte[] profile) {
            fields.put(34675, new Field(7, profile.length, profile));
            return this;
        }

        byte[] of(byte[] strip) {
            fields.put(279, new Field(4, 1, ints(strip.length)));
            fields.put(273, new Field(4, 1, ints(0)));
            int directoryEnd = 14 + 12 * fields.size();
            int longValues = fields.values().stream()
                    .mapToInt(field -> field.value().length > 4 ? field.value().length : 0)
                    .sum();
            fields.put(273, new Field(4, 1, ints(directoryEnd + longValues)));
            ByteArrayOutputStream directory = new ByteArrayOutputStream();
            ByteArrayOutputStream values = new ByteArrayOutputStream();
            fields.forEach((tag, field) -> {
                directory.writeBytes(joined(shorts(tag, field.type()), ints(field.count())));
                if (field.value().length > 4) {
                    directory.writeBytes(ints(directoryEnd + values.size()));
                    values.writeBytes(field.value());
                } else {
                    directory.writeBytes(Arrays.copyOf(field.value(), 4));
                }
            });
            byte[] header = joined(text("MM"), shorts(42), ints(8), shorts(fields.size()));
            return joined(header, directory.toByteArray(), ints(0), values.toByteArray(), strip);
        }
    }
}
