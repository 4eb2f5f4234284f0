package dev.tilework.io;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import dev.tilework.Tensor;
import java.io.IOException;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import javax.imageio.ImageIO;
import javax.imageio.ImageReader;
import javax.imageio.plugins.tiff.BaselineTIFFTagSet;
import javax.imageio.plugins.tiff.TIFFDirectory;
import javax.imageio.plugins.tiff.TIFFField;
import javax.imageio.plugins.tiff.TIFFImageReadParam;

/** What makes a stored image upright, in the order of the EXIF tag's values, 1 to 8. */
enum Orientation {
    UPRIGHT(false, false, false),
    MIRROR(false, false, true),
    HALF_TURN(false, true, true),
    FLIP(false, true, false),
    TRANSPOSE(true, false, false),
    TURN_RIGHT(true, true, false),
    TRANSVERSE(true, true, true),
    TURN_LEFT(true, false, true);

    /** A JPEG segment can hold no more. */
    static final int MAX_EXIF_BYTES = 1 << 16;

    private static final Pattern XMP_TAG = Pattern.compile("tiff:Orientation(?:=\"|>)([1-8])");

    private final boolean swapsAxes;
    private final boolean reversesRows;
    private final boolean reversesColumns;

    Orientation(boolean swapsAxes, boolean reversesRows, boolean reversesColumns) {
        this.swapsAxes = swapsAxes;
        this.reversesRows = reversesRows;
        this.reversesColumns = reversesColumns;
    }

    /** An upright copy of [height, width, channels] pixels. */
    Tensor uprightCopy(Tensor stored) {
        try (Tensor rows = reversesRows ? stored.flip(0) : stored.permute(0, 1, 2);
                Tensor columns = reversesColumns ? rows.flip(1) : rows.permute(0, 1, 2);
                Tensor upright = swapsAxes ? columns.permute(1, 0, 2) : columns.permute(0, 1, 2)) {
            return upright.copy();
        }
    }

    /** An EXIF block is a TIFF file with no pixels. */
    static Optional<Orientation> ofExif(byte[] block) {
        // Of the tags that it knows, the reader refuses a sloppy one, such as a short date. Unknown tags go unchecked.
        TIFFImageReadParam anyTag = new TIFFImageReadParam();
        List.copyOf(anyTag.getAllowedTagSets()).forEach(anyTag::removeAllowedTagSet);
        anyTag.setReadUnknownTags(true);
        // Thousands of tags may all point at the same bytes, and the reader would keep a copy for each.
        long[] allowance = {4L * MAX_EXIF_BYTES};
        ImageInput input = new ImageInput("EXIF", (position, into, offset, length) -> {
            int count = (int) Math.min(allowance[0], length);
            // Editors drop data that tags still point at. It reads as zeros, so that the other tags survive.
            int from = (int) Math.min(position, block.length);
            System.arraycopy(Arrays.copyOfRange(block, from, from + count), 0, into, offset, count);
            allowance[0] -= count;
            return count;
        });
        return read(input, anyTag);
    }

    /** It counts only where EXIF has no orientation, as in Pillow. */
    static Optional<Orientation> ofXmp(byte[] packet) {
        Matcher tag = XMP_TAG.matcher(new String(packet, ISO_8859_1));
        return tag.find() ? Optional.of(values()[Integer.parseInt(tag.group(1)) - 1]) : Optional.empty();
    }

    static Optional<Orientation> ofTiff(ImageInput file) throws IOException {
        file.rewind();
        return read(file, new TIFFImageReadParam());
    }

    private static Optional<Orientation> read(ImageInput tiff, TIFFImageReadParam tagsToRead) {
        ImageReader reader =
                ImageFile.preferred(ImageIO.getImageReadersByFormatName("tiff")).orElseThrow();
        try {
            reader.setInput(tiff);
            // This is the one call that takes the choice of tags and decodes no pixels.
            reader.readAsRenderedImage(0, tagsToRead);
            TIFFField tag = TIFFDirectory.createFromMetadata(reader.getImageMetadata(0))
                    .getTIFFField(BaselineTIFFTagSet.TAG_ORIENTATION);
            return Optional.ofNullable(tag)
                    .map(field -> field.getAsInt(0))
                    .map(value -> value >= 1 && value <= 8 ? values()[value - 1] : UPRIGHT);
        } catch (IOException | RuntimeException damagedTags) {
            // The pixels are still good, and viewers show them as they are stored.
            return Optional.empty();
        } finally {
            reader.dispose();
        }
    }
}
