package dev.tilework.io;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.StreamReadConstraints;
import dev.tilework.internal.jvm.Machine;
import java.util.Map;

/** The limits on a safetensors header or index, which keep what is parsed within the heap. */
final class HeaderJson {
    /** The format's own limit. */
    static final int MAX_BYTES = 100_000_000;

    private static final long HEAP_BYTES = Math.max(Machine.heapLimit() / 2, MAX_BYTES);

    /** Jackson holds a string up to five times over while it reads it. */
    private static final int MAX_CHARS = (int) Math.min(HEAP_BYTES / 5, MAX_BYTES);

    static final JsonFactory FACTORY = JsonFactory.builder()
            .disable(JsonFactory.Feature.CANONICALIZE_FIELD_NAMES)
            .streamReadConstraints(StreamReadConstraints.builder()
                    .maxNestingDepth(16)
                    .maxNameLength(MAX_CHARS)
                    .maxStringLength(MAX_CHARS)
                    .build())
            .build();

    /** A map's entry, its key and its value, apart from their contents. */
    private static final int ENTRY_BYTES = 140;

    private final String source;
    private long held;

    HeaderJson(String source) {
        this.source = source;
    }

    <V> void put(Map<String, V> map, String key, V value, long valueBytes) throws TensorFileException {
        if (map.put(key, value) != null) {
            throw new TensorFileException(source, "it has the name " + TensorFileException.quoted(key) + " twice");
        }
        held += ENTRY_BYTES + 2L * key.length() + valueBytes;
        if (held > HEAP_BYTES) {
            throw new TensorFileException(
                    source, "its names would take more than " + HEAP_BYTES + " bytes of the Java heap; raise -Xmx");
        }
    }

    void put(Map<String, String> map, String key, String value) throws TensorFileException {
        put(map, key, value, 2L * value.length());
    }
}
