package dev.tilework.internal.cuda.launch;

import static java.lang.Math.ceilDiv;

import dev.tilework.internal.cuda.launch.Struct.Field;
import java.util.List;
import java.util.function.ToIntFunction;

/** The parameters of chunks.cuh. The table has each record's first chunk, and then the records, all of one size. */
final class ChunksLaunch {
    private static final Struct LAUNCH = new Struct("chunks.cuh", "ChunksLaunch");
    private static final Field RECORDS = LAUNCH.field("records", 4);
    private static final Field RECORD_WORDS = LAUNCH.field("recordWords", 4);
    private static final Field CHUNKS = LAUNCH.field("chunks", 4);
    private static final Field CHUNKS_PER_BLOCK = LAUNCH.field("chunksPerBlock", 4);
    private static final Field TABLE = LAUNCH.field("table", Struct.TABLE);

    private ChunksLaunch() {}

    static Words fields(int records, int recordWords, int chunks, int chunksPerBlock) {
        return new Words()
                .startUpTo(TABLE)
                .set(RECORDS, records)
                .set(RECORD_WORDS, recordWords)
                .set(CHUNKS, chunks)
                .set(CHUNKS_PER_BLOCK, chunksPerBlock);
    }

    /** A table that is ready for its first record. */
    static <T> Words table(List<T> records, ToIntFunction<T> firstChunk) {
        Words table = new Words().start(ceilDiv(records.size(), 2));
        for (int i = 0; i < records.size(); i++) {
            table.set(Integer.BYTES * i, Integer.BYTES, firstChunk.applyAsInt(records.get(i)));
        }
        return table;
    }
}
