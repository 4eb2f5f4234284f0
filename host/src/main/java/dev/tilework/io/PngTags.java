package dev.tilework.io;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.util.Arrays;
import java.util.HexFormat;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.zip.DataFormatException;
import java.util.zip.Inflater;

/** Finds a PNG's orientation: in its EXIF chunk, else in EXIF that ImageMagick has written as text, else in XMP. */
final class PngTags {
    private static final String HEX_EXIF = "Raw profile type exif\0";
    private static final String XMP = "XML:com.adobe.xmp\0";

    /** After an iTXt chunk's keyword: whether it is compressed, how, its language, and the keyword in that language. */
    private static final Pattern INTERNATIONAL = Pattern.compile("(?s)..[^\\x00]*+\\x00[^\\x00]*+\\x00");

    private record Chunk(String type, byte[] content) {}

    private Chunk exif;
    private Chunk hexExif;
    private Chunk xmp;

    /** Takes the first bytes of any chunk. */
    void note(String type, byte[] start, int length) {
        if (type.equals("eXIf")) {
            exif = new Chunk(type, Arrays.copyOf(start, length));
        } else if (type.equals("tEXt") || type.equals("zTXt") || type.equals("iTXt")) {
            String text = new String(start, 0, length, ISO_8859_1);
            if (text.startsWith(HEX_EXIF)) {
                hexExif = new Chunk(type, Arrays.copyOfRange(start, HEX_EXIF.length(), length));
            } else if (text.startsWith(XMP)) {
                xmp = new Chunk(type, Arrays.copyOfRange(start, XMP.length(), length));
            }
        }
    }

    Orientation orientation() {
        return Optional.ofNullable(exif)
                .map(Chunk::content)
                .or(() -> Optional.ofNullable(hexExif).map(chunk -> fromHex(text(chunk))))
                .flatMap(Orientation::ofExif)
                .or(() -> Optional.ofNullable(xmp).flatMap(chunk -> Orientation.ofXmp(text(chunk))))
                .orElse(Orientation.UPRIGHT);
    }

    private static byte[] text(Chunk chunk) {
        byte[] content = chunk.content();
        if (chunk.type().equals("iTXt")) {
            Matcher fields = INTERNATIONAL.matcher(new String(content, ISO_8859_1));
            if (!fields.lookingAt()) {
                return new byte[0];
            }
            return content[0] == 0
                    ? Arrays.copyOfRange(content, fields.end(), content.length)
                    : inflated(content, fields.end());
        }
        return chunk.type().equals("zTXt") && content.length > 0 ? inflated(content, 1) : content;
    }

    /** Only the start, where the orientation is. */
    private static byte[] inflated(byte[] content, int from) {
        try (Inflater inflater = new Inflater()) {
            inflater.setInput(content, from, content.length - from);
            byte[] text = new byte[2 * Orientation.MAX_EXIF_BYTES];
            return Arrays.copyOf(text, inflater.inflate(text));
        } catch (DataFormatException damagedText) {
            return new byte[0];
        }
    }

    /** The digits follow three lines of heading, and may start with a JPEG's "Exif" mark. */
    private static byte[] fromHex(byte[] text) {
        String[] parts = new String(text, ISO_8859_1).split("\n", 4);
        String digits = parts[parts.length - 1].replaceAll("\\P{XDigit}", "").replaceFirst("^457869660000", "");
        return HexFormat.of().parseHex(digits, 0, digits.length() & ~1);
    }
}
