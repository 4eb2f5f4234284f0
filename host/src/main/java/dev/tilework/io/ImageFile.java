package dev.tilework.io;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import dev.tilework.Tensor;
import dev.tilework.internal.jvm.Machine;
import java.awt.image.BufferedImage;
import java.awt.image.ColorModel;
import java.io.IOException;
import java.io.InputStream;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.Iterator;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.regex.Pattern;
import javax.imageio.ImageIO;
import javax.imageio.ImageReader;

/** Decodes an image file with ImageIO, or says why it cannot. A format's own needs are in its class, such as {@link PngFile}. */
final class ImageFile {
    /** The most pixels in an image, which is Pillow's limit too. As RGB that is 512 MiB. */
    private static final long MAX_PIXELS = 178_956_970;

    /** How the files of formats that the JDK cannot decode start. */
    private static final Map<String, String> SIGNATURES = Map.of(
            "WebP", "RIFF....WEBP",
            "HEIC", "....ftyp(hei[cxms]|hev[cx]|m[is]f1(?!.{4,20}avif))",
            "AVIF", "....ftyp(avi[fs]|m[is]f1.{4,20}avif)",
            "JPEG XL", "\\xFF\\x0A|....JXL ",
            "JPEG 2000", "\\xFF\\x4F\\xFF\\x51|....jP  ",
            "BigTIFF", "II\\+\\x00|MM\\x00\\+",
            "PDF", "%PDF-");

    /** The JPEG and GIF readers only warn of damage. Extraneous bytes are no damage: some cameras pad their data. */
    private static final Pattern LOST_PIXELS =
            Pattern.compile("Truncated|Corrupt JPEG data(?!.*extraneous bytes)|Out-of-sequence code");

    record Decoded(BufferedImage image, Orientation orientation) {}

    private ImageFile() {}

    static Tensor read(ImageInput input) throws IOException {
        Decoded decoded = decode(input);
        try (Tensor stored = ImageColours.decoded(decoded.image())) {
            return decoded.orientation().uprightCopy(stored);
        }
    }

    /** The JDK's reader comes before a plug-in's, so that the pixels do not depend on the class path. */
    static Optional<ImageReader> preferred(Iterator<ImageReader> candidates) {
        List<ImageReader> readers = new ArrayList<>();
        candidates.forEachRemaining(readers::add);
        return readers.stream()
                // WBMP has no signature, so its reader takes many files that start with zeros.
                .filter(reader -> !format(reader).equals("WBMP"))
                .min(Comparator.comparing(
                        reader -> !reader.getClass().getModule().equals(ImageIO.class.getModule())));
    }

    private static String format(ImageReader reader) {
        String name = reader.getOriginatingProvider().getFormatNames()[0].toUpperCase(Locale.ROOT);
        return name.equals("TIF") ? "TIFF" : name;
    }

    private static Decoded decode(ImageInput input) throws IOException {
        Optional<ImageReader> found = preferred(ImageIO.getImageReaders(input));
        input.rethrowFailure();
        input.rewind();
        if (found.isEmpty()) {
            throw input.bad(withoutReader(input));
        }
        ImageReader reader = found.get();
        try {
            reader.setInput(input, false, true);
            return decode(input, reader);
        } catch (TensorFileException refusal) {
            throw refusal;
        } catch (IOException | RuntimeException e) {
            // Readers meet bad content with every kind of unchecked exception, and wrap what is not about the content.
            input.rethrowFailure();
            Throwable cause = Objects.requireNonNullElse(e.getCause(), e);
            if (cause instanceof OutOfMemoryError outOfMemory) {
                throw outOfMemory;
            }
            TensorFileException refusal = input.bad(
                    input.ranOut()
                            ? "it is truncated: the " + format(reader) + " data is cut short"
                            : "it is damaged, or is a kind of " + format(reader) + " that ImageIO cannot decode: "
                                    + TensorFileException.quoted(
                                            Objects.requireNonNullElse(cause.getMessage(), cause.toString())));
            refusal.initCause(e);
            throw refusal;
        } finally {
            reader.dispose();
        }
    }

    private static Decoded decode(ImageInput input, ImageReader reader) throws IOException {
        List<String> warnings = new ArrayList<>();
        reader.addIIOReadWarningListener((_, warning) -> warnings.add(warning));
        Decoded decoded =
                switch (format(reader)) {
                    case "JPEG" -> JpegFile.decode(input, reader);
                    case "PNG" -> PngFile.decode(input, reader);
                    case "TIFF" -> TiffFile.decode(input, reader);
                    case "GIF" -> GifFile.decode(input, reader);
                    case "BMP" -> BmpFile.decode(input, reader);
                    default -> decodePlain(input, reader);
                };
        for (String warning : warnings) {
            if (LOST_PIXELS.matcher(warning).lookingAt()) {
                throw input.bad("it is damaged: " + TensorFileException.quoted(warning));
            }
        }
        return decoded;
    }

    static Decoded decodePlain(ImageInput input, ImageReader reader) throws IOException {
        checkHeader(input, reader);
        return new Decoded(reader.read(0), Orientation.UPRIGHT);
    }

    /** Refuses what is too large or has no RGB form, before any pixel is allocated. */
    static void checkHeader(ImageInput input, ImageReader reader) throws IOException {
        requireWithinLimit(input, reader.getWidth(0), reader.getHeight(0));
        long pixels = (long) reader.getWidth(0) * reader.getHeight(0);
        if (reader.isImageTiled(0)) {
            requireWithinLimit(input, reader.getTileWidth(0), reader.getTileHeight(0));
            pixels += (long) reader.getTileWidth(0) * reader.getTileHeight(0);
        }
        ColorModel colours = reader.getImageTypes(0).next().getColorModel();
        requireHeap(input, pixels * colours.getPixelSize() / 8);
        Optional<String> obstacle = ImageColours.obstacle(colours);
        if (obstacle.isPresent()) {
            throw input.bad("it " + obstacle.get());
        }
    }

    /** ImageIO decodes into one array, and the serial collector has room for none over two thirds of the heap. */
    static void requireHeap(ImageInput input, long bytes) throws TensorFileException {
        if (bytes > Machine.heapLimit() / 3 * 2) {
            throw input.bad("decoding it would take " + bytes
                    + " bytes, which is over two thirds of the Java heap; raise -Xmx");
        }
    }

    static void requireWithinLimit(ImageInput input, long width, long height) throws TensorFileException {
        if (width < 1 || height < 1) {
            throw input.bad("it is damaged: its header gives no width or no height");
        }
        if (width * height > MAX_PIXELS) {
            throw input.bad(String.format(
                    Locale.ROOT, "its header claims %d x %d pixels, but the limit is %,d", width, height, MAX_PIXELS));
        }
    }

    private static String withoutReader(ImageInput input) throws IOException {
        byte[] buffer = new byte[256];
        byte[] start = Arrays.copyOf(buffer, Math.max(input.read(buffer), 0));
        String text = new String(start, ISO_8859_1);
        for (Map.Entry<String, String> format : SIGNATURES.entrySet()) {
            if (text.matches("(?s)(" + format.getValue() + ").*")) {
                return "it is in the " + format.getKey()
                        + " format, for which ImageIO has no reader; convert it to JPEG or PNG";
            }
        }
        return "it is not a JPEG, PNG, GIF, BMP or TIFF image"
                + Impostors.describe(start, InputStream.nullInputStream());
    }
}
