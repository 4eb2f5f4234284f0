package dev.tilework.bench;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.jr.ob.JSON;
import dev.tilework.internal.file.AtomicFile;
import java.io.IOException;
import java.nio.file.AccessDeniedException;
import java.nio.file.Files;
import java.nio.file.Path;

/** The command line's JSON. */
public final class Json {
    private Json() {}

    public static String of(Object value) throws IOException {
        return JSON.std.asString(value) + "\n";
    }

    /** Refuses a report's path before the minutes that it takes to measure. */
    public static void requireWritable(Path file) throws IOException {
        if (file != null
                && (Files.isDirectory(file)
                        || !Files.isWritable(file.toAbsolutePath().getParent()))) {
            throw new AccessDeniedException(file.toString(), null, "cannot be written; check its folder");
        }
    }

    public static void write(Path file, String text) throws IOException {
        AtomicFile.replace(file, out -> out.write(text.getBytes(UTF_8)));
    }
}
