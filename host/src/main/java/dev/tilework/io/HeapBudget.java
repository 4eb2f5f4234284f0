package dev.tilework.io;

import dev.tilework.internal.jvm.Machine;
import java.io.FilterInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.util.Map;

/** Keeps the names and metadata of one archive, with all of its shards, within half of the heap. */
final class HeapBudget {
    /** A map's entry, its key and its value, apart from their contents. */
    static final int ENTRY_BYTES = 140;

    /** Jackson holds a string three times over while it reads it, at up to 2 bytes a character. */
    private static final int PARSING_BYTES = 6;

    private final long limit = Machine.heapLimit() / 2;
    private final String source;
    private long held;

    /** Bytes that the parser has read since the last entry, which may all be one string. */
    private long parsing;

    HeapBudget(String source) {
        this.source = source;
    }

    /** Throws unless this much more would fit. */
    void requireRoom(long bytes) throws TensorFileException {
        if (bytes > limit - held) {
            throw new TensorFileException(
                    source,
                    "its names and metadata would take more than " + limit + " bytes of the Java heap; raise -Xmx");
        }
    }

    void take(long bytes) throws TensorFileException {
        requireRoom(bytes);
        held += bytes;
    }

    /** Adds an entry, and says whether its key is new. */
    <V> boolean put(Map<String, V> map, String key, V value, long valueBytes) throws TensorFileException {
        take(ENTRY_BYTES + 2L * key.length() + valueBytes);
        parsing = 0;
        return map.put(key, value) == null;
    }

    /** A stream for a JSON parser, which throws before a long string can fill the heap. */
    InputStream metered(InputStream json) {
        parsing = 0;
        return new FilterInputStream(json) {
            @Override
            public int read(byte[] into, int offset, int length) throws IOException {
                int count = in.read(into, offset, length);
                parsing += Math.max(count, 0);
                requireRoom(PARSING_BYTES * parsing);
                return count;
            }
        };
    }
}
