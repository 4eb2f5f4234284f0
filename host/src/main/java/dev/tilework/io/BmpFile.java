package dev.tilework.io;

import dev.tilework.io.ImageFile.Decoded;
import java.io.IOException;
import java.nio.ByteOrder;
import javax.imageio.ImageReader;

/** Checks a BMP's size first, since ImageIO's reader fails on a huge image before it can be asked for the size. */
final class BmpFile {
    private static final int FILE_HEADER_BYTES = 14;

    /** The oldest header, whose sides have 16 bits. */
    private static final int CORE_HEADER_BYTES = 12;

    private BmpFile() {}

    static Decoded decode(ImageInput input, ImageReader reader) throws IOException {
        input.setByteOrder(ByteOrder.LITTLE_ENDIAN);
        input.seek(FILE_HEADER_BYTES);
        if (input.readInt() > CORE_HEADER_BYTES) {
            // A negative height means that the top row comes first.
            ImageFile.requireWithinLimit(input, input.readInt(), Math.abs((long) input.readInt()));
        }
        input.rewind();
        return ImageFile.decodePlain(input, reader);
    }
}
