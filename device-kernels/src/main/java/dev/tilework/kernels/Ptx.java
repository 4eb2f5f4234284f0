package dev.tilework.kernels;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;

/** The compiled kernels. This is not part of the promised API. */
public final class Ptx {
    private Ptx() {}

    /** The PTX of one source file, named without its ending. */
    public static String of(String module) {
        try (InputStream in = Ptx.class.getResourceAsStream(module + ".ptx")) {
            if (in == null) {
                throw new IllegalArgumentException("tilework-device-kernels has no module named " + module);
            }
            return new String(in.readAllBytes(), UTF_8);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
