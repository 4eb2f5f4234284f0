package dev.tilework.internal.file;

import java.io.Closeable;
import java.io.IOException;

/** Closes a resource if making a result fails. If it succeeds, the result owns the resource. */
public final class Closing {
    public interface Maker<T> {
        T make() throws IOException;
    }

    private Closing() {}

    public static <T> T onFailure(Closeable resource, Maker<T> maker) throws IOException {
        try {
            return maker.make();
        } catch (IOException | RuntimeException | Error failure) {
            try (resource) {
                throw failure;
            }
        }
    }
}
