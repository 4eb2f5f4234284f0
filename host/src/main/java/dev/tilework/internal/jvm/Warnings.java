package dev.tilework.internal.jvm;

import java.lang.System.Logger.Level;

/** The library's warnings. The logger is looked up only when there is one, since starting it takes milliseconds. */
public final class Warnings {
    private Warnings() {}

    /** The cause may be null. */
    public static void log(String message, Throwable cause) {
        System.getLogger("dev.tilework").log(Level.WARNING, message, cause);
    }
}
