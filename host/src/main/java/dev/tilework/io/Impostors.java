package dev.tilework.io;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;

/** Guesses what a file really is when it is not in the expected format, for the error message. */
final class Impostors {
    private static final int SAMPLE_BYTES = 256;

    private Impostors() {}

    /** A clause to end an error with, or nothing. {@code start} has been read, and {@code rest} follows it. */
    static String describe(byte[] start, InputStream rest) throws IOException {
        ByteArrayOutputStream joined = new ByteArrayOutputStream();
        joined.writeBytes(start);
        joined.writeBytes(rest.readNBytes(SAMPLE_BYTES));
        byte[] sample = joined.toByteArray();
        String text = joined.toString(UTF_8).replace("\uFEFF", "");
        if (sample.length == 0) {
            return "; it is empty";
        }
        if (NpyHeader.startsWithMagic(sample)) {
            return "; it looks like a .npy file";
        }
        if (text.chars().noneMatch(c -> c < ' ' && !Character.isWhitespace(c))) {
            String line = text.strip().lines().findFirst().orElse("");
            return "; it is text, perhaps from a failed download, and starts " + TensorFileException.quoted(line);
        }
        if (isZip(sample)) {
            return "; it looks like a .npz archive, or another zip file";
        }
        return "";
    }

    static boolean isZip(byte[] start) {
        return start.length > 1 && start[0] == 'P' && start[1] == 'K';
    }
}
