package dev.tilework.internal.file;

import java.io.Closeable;
import java.io.IOException;

/** For a resource that a result takes over, unless making the result fails. */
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
