package dev.tilework.bench;

import com.fasterxml.jackson.jr.ob.JSON;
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
}
