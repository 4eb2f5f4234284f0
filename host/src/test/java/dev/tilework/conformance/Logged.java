package dev.tilework.conformance;

import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.logging.Handler;
import java.util.logging.LogRecord;
import java.util.logging.Logger;

/** Takes what the library logs, and keeps it off the console. */
public final class Logged extends Handler {
    private static final Logger LOGGER = Logger.getLogger("dev.tilework");

    public final List<LogRecord> lines = new CopyOnWriteArrayList<>();

    private Logged() {}

    public static Logged fromNowOn() {
        Logged logged = new Logged();
        LOGGER.setUseParentHandlers(false);
        LOGGER.addHandler(logged);
        return logged;
    }

    public List<String> messages() {
        return lines.stream().map(LogRecord::getMessage).toList();
    }

    @Override
    public void publish(LogRecord line) {
        lines.add(line);
    }

    @Override
    public void flush() {}

    @Override
    public void close() {}
}
