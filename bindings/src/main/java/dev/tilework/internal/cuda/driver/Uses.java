package dev.tilework.internal.cuda.driver;

/** The last work of each stream that used some memory, by its number on that {@link Timeline}. {@link Streams} guards it. */
public final class Uses {
    long computed;
    long uploaded;
    long downloaded;

    void include(Uses other) {
        computed = Math.max(computed, other.computed);
        uploaded = Math.max(uploaded, other.uploaded);
        downloaded = Math.max(downloaded, other.downloaded);
    }
}
