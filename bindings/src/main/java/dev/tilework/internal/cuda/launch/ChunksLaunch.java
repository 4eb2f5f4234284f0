package dev.tilework.internal.cuda.launch;

import dev.tilework.internal.cuda.launch.Struct.Field;
import dev.tilework.internal.gpu.Chunks;

/** The parameters of chunks.cuh. The table has each record's first chunk, and then the records, all of one size. */
final class ChunksLaunch {
    private static final Struct LAUNCH = new Struct("chunks.cuh", "ChunksLaunch");
    private static final Field RECORDS = LAUNCH.field("records", 4);
    private static final Field RECORD_WORDS = LAUNCH.field("recordWords", 4);
    private static final Field CHUNKS = LAUNCH.field("chunks", 4);
    private static final Field CHUNKS_PER_BLOCK = LAUNCH.field("chunksPerBlock", 4);
    private static final Field TABLE = LAUNCH.field("table", Struct.TABLE);

    private ChunksLaunch() {}

    static Words fields(Chunks chunks, int recordWords) {
        return new Words()
                .startUpTo(TABLE)
                .set(RECORDS, chunks.starts().length - 1L)
                .set(RECORD_WORDS, recordWords)
                .set(CHUNKS, chunks.count())
                .set(CHUNKS_PER_BLOCK, chunks.perBlock());
    }

    /** A table that is ready for its first record. */
    static Words table(Chunks chunks) {
        return new Words().numbers(chunks.starts(), chunks.starts().length - 1);
    }
}
