package dev.tilework.io;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.StreamReadConstraints;
import com.fasterxml.jackson.core.util.JsonRecyclerPools;

/** The JSON of a safetensors header or index. A {@link HeapBudget} limits its strings. */
final class HeaderJson {
    /** The format's own limit. */
    static final int MAX_BYTES = 100_000_000;

    static final JsonFactory FACTORY = JsonFactory.builder()
            .disable(JsonFactory.Feature.CANONICALIZE_FIELD_NAMES)
            // The default pool is a thread-local, through which a server's threads would keep our class loader.
            .recyclerPool(JsonRecyclerPools.nonRecyclingPool())
            .streamReadConstraints(StreamReadConstraints.builder()
                    .maxNestingDepth(16)
                    .maxNameLength(MAX_BYTES)
                    .maxStringLength(MAX_BYTES)
                    .build())
            .build();

    private HeaderJson() {}

    static String twice(String name) {
        return "it has the name " + TensorFileException.quoted(name) + " twice";
    }
}
