package dev.tilework.internal.backend;

import java.util.List;

/** Reads the library's system properties. */
public final class Settings {
    private Settings() {}

    public static long number(String property, long fallback, long least) {
        String text = System.getProperty(property);
        if (text == null) {
            return fallback;
        }
        if (!text.strip().matches("\\d{1,18}") || Long.parseLong(text.strip()) < least) {
            throw new IllegalArgumentException(
                    "the property " + property + " is '" + text + "'; it must be a whole number of at least " + least);
        }
        return Long.parseLong(text.strip());
    }

    /** Reads a property that must be one of these words. The default is the first. */
    public static String choice(String property, String... words) {
        String text = System.getProperty(property, words[0]).strip();
        if (!List.of(words).contains(text)) {
            throw new IllegalArgumentException(
                    "the property " + property + " is '" + text + "'; it must be " + String.join(" or ", words));
        }
        return text;
    }
}
