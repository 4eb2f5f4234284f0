package dev.tilework.io;

import static javax.imageio.plugins.tiff.BaselineTIFFTagSet.COMPRESSION_DEFLATE;
import static javax.imageio.plugins.tiff.BaselineTIFFTagSet.COMPRESSION_JPEG;
import static javax.imageio.plugins.tiff.BaselineTIFFTagSet.COMPRESSION_LZW;
import static javax.imageio.plugins.tiff.BaselineTIFFTagSet.COMPRESSION_ZLIB;
import static javax.imageio.plugins.tiff.BaselineTIFFTagSet.PHOTOMETRIC_INTERPRETATION_CMYK;
import static javax.imageio.plugins.tiff.BaselineTIFFTagSet.PHOTOMETRIC_INTERPRETATION_PALETTE_COLOR;
import static javax.imageio.plugins.tiff.BaselineTIFFTagSet.PHOTOMETRIC_INTERPRETATION_WHITE_IS_ZERO;
import static javax.imageio.plugins.tiff.BaselineTIFFTagSet.PHOTOMETRIC_INTERPRETATION_Y_CB_CR;
import static javax.imageio.plugins.tiff.BaselineTIFFTagSet.PREDICTOR_HORIZONTAL_DIFFERENCING;
import static javax.imageio.plugins.tiff.BaselineTIFFTagSet.SAMPLE_FORMAT_FLOATING_POINT;
import static javax.imageio.plugins.tiff.BaselineTIFFTagSet.SAMPLE_FORMAT_SIGNED_INTEGER;
import static javax.imageio.plugins.tiff.BaselineTIFFTagSet.TAG_BITS_PER_SAMPLE;
import static javax.imageio.plugins.tiff.BaselineTIFFTagSet.TAG_COLOR_MAP;
import static javax.imageio.plugins.tiff.BaselineTIFFTagSet.TAG_COMPRESSION;
import static javax.imageio.plugins.tiff.BaselineTIFFTagSet.TAG_ICC_PROFILE;
import static javax.imageio.plugins.tiff.BaselineTIFFTagSet.TAG_PHOTOMETRIC_INTERPRETATION;
import static javax.imageio.plugins.tiff.BaselineTIFFTagSet.TAG_PREDICTOR;
import static javax.imageio.plugins.tiff.BaselineTIFFTagSet.TAG_SAMPLE_FORMAT;
import static javax.imageio.plugins.tiff.BaselineTIFFTagSet.TAG_STRIP_BYTE_COUNTS;
import static javax.imageio.plugins.tiff.BaselineTIFFTagSet.TAG_STRIP_OFFSETS;
import static javax.imageio.plugins.tiff.BaselineTIFFTagSet.TAG_TILE_BYTE_COUNTS;
import static javax.imageio.plugins.tiff.BaselineTIFFTagSet.TAG_TILE_OFFSETS;

import dev.tilework.io.ImageFile.Decoded;
import java.awt.color.ColorSpace;
import java.awt.image.BufferedImage;
import java.awt.image.ColorModel;
import java.awt.image.DataBufferByte;
import java.awt.image.IndexColorModel;
import java.awt.image.WritableRaster;
import java.io.IOException;
import java.nio.ByteOrder;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import javax.imageio.ImageReader;
import javax.imageio.plugins.tiff.TIFFDirectory;
import javax.imageio.plugins.tiff.TIFFField;

/** Reads a TIFF through ImageIO. Its reader guesses colours from the number of bands, so this checks that the tags agree. */
final class TiffFile {
    private static final int ENTRY_BYTES = 12;
    private static final int TAG_XMP = 700;
    private static final Set<Integer> TAKE_A_PREDICTOR = Set.of(COMPRESSION_LZW, COMPRESSION_ZLIB, COMPRESSION_DEFLATE);

    private TiffFile() {}

    static Decoded decode(ImageInput input, ImageReader reader) throws IOException {
        hide(input, reader, TAG_ICC_PROFILE);
        ImageFile.checkHeader(input, reader);
        TIFFDirectory tags = TIFFDirectory.createFromMetadata(reader.getImageMetadata(0));
        requireKnownColours(input, tags, reader.getImageTypes(0).next().getColorModel());
        requireData(input, tags.getTIFFField(TAG_STRIP_OFFSETS), tags.getTIFFField(TAG_STRIP_BYTE_COUNTS));
        requireData(input, tags.getTIFFField(TAG_TILE_OFFSETS), tags.getTIFFField(TAG_TILE_BYTE_COUNTS));
        BufferedImage image = hasDeepDifferences(tags) ? readDifferences(input, reader) : reader.read(0);
        TIFFField colourMap = tags.getTIFFField(TAG_COLOR_MAP);
        if (colourMap != null && image.getColorModel() instanceof IndexColorModel palette) {
            image = new BufferedImage(highBytes(colourMap, palette), image.getRaster(), false, null);
        }
        if (valueOrZero(tags, TAG_COMPRESSION) == COMPRESSION_JPEG
                && image.getRaster().getNumBands() == 4) {
            invert(((DataBufferByte) image.getRaster().getDataBuffer()).getData());
        }
        Optional<Orientation> tagged = Orientation.ofTiff(input);
        Orientation orientation = tagged.isPresent()
                ? tagged.get()
                : Orientation.ofXmp(xmp(input)).orElse(Orientation.UPRIGHT);
        input.rethrowFailure();
        return new Decoded(image, orientation);
    }

    /** Where the first page's entries for a tag are. */
    private static List<Long> entries(ImageInput input, int tag) throws IOException {
        List<Long> found = new ArrayList<>();
        input.rewind();
        input.setByteOrder(input.readByte() == 'I' ? ByteOrder.LITTLE_ENDIAN : ByteOrder.BIG_ENDIAN);
        input.seek(4);
        input.seek(input.readUnsignedInt());
        for (int left = input.readUnsignedShort(); left > 0; left--) {
            long entry = input.getStreamPosition();
            if (input.readUnsignedShort() == tag) {
                found.add(entry);
            }
            input.seek(entry + ENTRY_BYTES);
        }
        return found;
    }

    /** The start of the XMP packet, or nothing. */
    private static byte[] xmp(ImageInput input) throws IOException {
        List<Long> entries = entries(input, TAG_XMP);
        if (entries.isEmpty()) {
            return new byte[0];
        }
        input.seek(entries.getFirst() + 4);
        byte[] packet = new byte[(int) Math.min(input.readUnsignedInt(), Orientation.MAX_EXIF_BYTES)];
        input.seek(input.readUnsignedInt());
        return Arrays.copyOf(packet, Math.max(input.read(packet), 0));
    }

    /** Gives a tag of the first page a number that the reader does not know, and starts the reader again. */
    private static void hide(ImageInput input, ImageReader reader, int tag) throws IOException {
        for (long entry : entries(input, tag)) {
            input.patch(entry, 0xFF);
            input.patch(entry + 1, 0xFF);
        }
        input.rewind();
        reader.setInput(input, false, true);
    }

    /** OpenCV and ImageMagick store each 16-bit sample as its difference from the one to its left. */
    private static boolean hasDeepDifferences(TIFFDirectory tags) {
        return valueOrZero(tags, TAG_PREDICTOR) == PREDICTOR_HORIZONTAL_DIFFERENCING
                && valueOrZero(tags, TAG_BITS_PER_SAMPLE) == 16
                && TAKE_A_PREDICTOR.contains(valueOrZero(tags, TAG_COMPRESSION))
                && valueOrZero(tags, TAG_PHOTOMETRIC_INTERPRETATION) != PHOTOMETRIC_INTERPRETATION_WHITE_IS_ZERO;
    }

    /** The reader sums only differences of 8 bits. The sums start again in each tile, and wrap around. */
    private static BufferedImage readDifferences(ImageInput input, ImageReader reader) throws IOException {
        hide(input, reader, TAG_PREDICTOR);
        BufferedImage image = reader.read(0);
        WritableRaster raster = image.getRaster();
        int bands = raster.getNumBands();
        int tile = reader.getTileWidth(0) * bands;
        short[] row = new short[image.getWidth() * bands];
        for (int y = 0; y < image.getHeight(); y++) {
            raster.getDataElements(0, y, image.getWidth(), 1, row);
            for (int start = 0; start < row.length; start += tile) {
                for (int i = start + bands; i < Math.min(start + tile, row.length); i++) {
                    row[i] += row[i - bands];
                }
            }
            raster.setDataElements(0, y, image.getWidth(), 1, row);
        }
        return image;
    }

    /** The JPEG reader inverts any four bands, as a CMYK .jpg file needs. Inside a TIFF they are not stored inverted. */
    private static void invert(byte[] samples) {
        for (int i = 0; i < samples.length; i++) {
            samples[i] = (byte) ~samples[i];
        }
    }

    private static void requireKnownColours(ImageInput input, TIFFDirectory tags, ColorModel guess)
            throws TensorFileException {
        int format = valueOrZero(tags, TAG_SAMPLE_FORMAT);
        if (format == SAMPLE_FORMAT_SIGNED_INTEGER || format == SAMPLE_FORMAT_FLOATING_POINT) {
            throw input.bad("it has " + (format == SAMPLE_FORMAT_SIGNED_INTEGER ? "signed" : "float") + " samples of "
                    + guess.getComponentSize(0) + " bits, which ImageIO would take for unsigned integers");
        }
        int colours = valueOrZero(tags, TAG_PHOTOMETRIC_INTERPRETATION);
        if (colours == PHOTOMETRIC_INTERPRETATION_CMYK && guess.getColorSpace().getType() != ColorSpace.TYPE_CMYK) {
            throw input.bad("it is CMYK, which ImageIO decodes only as four bands of 8 bits");
        }
        if (colours == PHOTOMETRIC_INTERPRETATION_PALETTE_COLOR && !(guess instanceof IndexColorModel)) {
            throw input.bad(
                    "it has a palette and " + guess.getNumComponents() + " bands, which ImageIO does not decode");
        }
        if (colours > PHOTOMETRIC_INTERPRETATION_Y_CB_CR) {
            throw input.bad("its colours are Lab or a camera's raw values (photometric interpretation " + colours
                    + "); convert it to RGB");
        }
    }

    private static int valueOrZero(TIFFDirectory tags, int tag) {
        return tags.containsTIFFField(tag) ? tags.getTIFFField(tag).getAsInt(0) : 0;
    }

    /** Reads the last byte of the pixels, so that a short file fails before its image is allocated. */
    private static void requireData(ImageInput input, TIFFField offsets, TIFFField lengths) throws IOException {
        if (offsets == null || lengths == null) {
            return;
        }
        long end = 1;
        for (int i = 0; i < offsets.getCount(); i++) {
            end = Math.max(end, offsets.getAsLong(i) + lengths.getAsLong(i));
        }
        input.seek(end - 1);
        input.readByte();
    }

    /** ImageIO scales a palette's 16-bit levels down, and so loses one from those that were written as 256 times a byte. */
    private static IndexColorModel highBytes(TIFFField colourMap, IndexColorModel scaled) {
        int size = scaled.getMapSize();
        byte[] rgb = new byte[3 * size];
        for (int i = 0; i < rgb.length; i++) {
            rgb[i] = (byte) (colourMap.getAsInt(i % 3 * size + i / 3) >> 8);
        }
        return new IndexColorModel(scaled.getPixelSize(), size, rgb, 0, false);
    }
}
