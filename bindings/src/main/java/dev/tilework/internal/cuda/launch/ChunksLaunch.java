package dev.tilework.internal.cuda.launch;

import static dev.tilework.internal.cuda.launch.Structs.CHUNKS_LAUNCH;

import dev.tilework.internal.gpu.common.Chunks;

/** The parameters of chunks.cuh. */
final class ChunksLaunch {
    private ChunksLaunch() {}

    /** The table must end with the records, all of one size. */
    static Parameters of(String module, StructWriter table, Chunks chunks, int recordWords) {
        StructWriter fields = new StructWriter()
                .startUpTo(CHUNKS_LAUNCH.table)
                .set(CHUNKS_LAUNCH.records, table.directory(chunks.starts(), recordWords))
                .set(CHUNKS_LAUNCH.chunks, chunks.count())
                .set(CHUNKS_LAUNCH.chunksPerBlock, chunks.perBlock());
        return new Parameters(module, fields, table);
    }
}
