package dev.tilework.io;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import dev.tilework.io.ImageFile.Decoded;
import java.io.IOException;
import java.util.Set;
import java.util.zip.CRC32;
import javax.imageio.ImageReader;

/** Reads a PNG through ImageIO, and adds what its reader lacks: checksums, and the EXIF chunk. */
final class PngFile {
    private static final int SIGNATURE_BYTES = 8;
    private static final Set<String> PIXEL_CHUNKS = Set.of("IHDR", "PLTE", "IDAT");

    private PngFile() {}

    static Decoded decode(ImageInput input, ImageReader reader) throws IOException {
        ImageFile.checkHeader(input, reader);
        input.mark();
        Orientation orientation = checkChunks(input);
        input.reset();
        return new Decoded(reader.read(0), orientation);
    }

    /** Walks every chunk, since EXIF may come after the pixels. */
    private static Orientation checkChunks(ImageInput input) throws IOException {
        PngTags tags = new PngTags();
        byte[] name = new byte[4];
        byte[] buffer = new byte[Orientation.MAX_EXIF_BYTES];
        input.seek(SIGNATURE_BYTES);
        while (true) {
            long length = input.readUnsignedInt();
            input.readFully(name);
            String type = new String(name, ISO_8859_1);
            if (type.equals("IEND")) {
                return tags.orientation();
            }
            CRC32 checksum = new CRC32();
            checksum.update(name);
            for (long done = 0; done < length; done += buffer.length) {
                int count = (int) Math.min(length - done, buffer.length);
                input.readFully(buffer, 0, count);
                checksum.update(buffer, 0, count);
                if (done == 0) {
                    tags.note(type, buffer, count);
                }
            }
            if (input.readUnsignedInt() != checksum.getValue() && PIXEL_CHUNKS.contains(type)) {
                throw input.bad("it is damaged: a PNG " + type + " chunk does not match its checksum");
            }
        }
    }
}
