package dev.tilework.internal.jvm;

import java.lang.System.Logger.Level;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Supplier;

/** The library's warnings. The logger is looked up only when there is one, since starting it takes milliseconds. */
public final class Warnings {
    private Warnings() {}

    /** The cause may be null. */
    public static void log(String message, Throwable cause) {
        System.getLogger("dev.tilework").log(Level.WARNING, message, cause);
    }

    /** A warning about a call that a loop may repeat, so only its first case is logged. */
    public static final class Once {
        private final AtomicBoolean logged = new AtomicBoolean();

        public void log(Supplier<String> message) {
            if (!logged.get() && !logged.getAndSet(true)) {
                Warnings.log(message.get(), null);
            }
        }
    }
}
