package dev.tilework.io;

import java.io.IOException;

/** A file is damaged, is past a limit, or holds something that is no tensor. The message names the file and the cause. */
public final class TensorFileException extends IOException {
    private static final long serialVersionUID = 1;

    TensorFileException(String source, String why) {
        super(source + ": " + why);
    }

    /** Text from a file, made short and safe to print. */
    static String quoted(String text) {
        String shown = text.length() > 80 ? text.substring(0, 80) + "..." : text;
        return "'" + shown.replaceAll("\\p{Cc}", "?") + "'";
    }
}
