// The SIMT template: a warp for each of many small pieces, with no shared memory. A block takes
// chunksPerBlock of them.
#include "common/chunks.cuh"
#include "copy/runs.cuh"

KERNEL(simt, ChunksLaunch, THREADS, 3) {
  u32 first = blockIndex() * launch.chunksPerBlock, end = least(first + launch.chunksPerBlock, launch.chunks);
  ROLLED for (u32 index = first + threadIndex() / WARP; index < end; index += THREADS / WARP) {
    u32 word;
    Piece piece = Reader(launch.table).find<Piece>(launch.records, index, word);
    ROLLED for (u32 slot = 0; slot < piece.slots; slot += WARP_SLOTS)
      moveRuns<false>(launch.table, word, piece, slot);
  }
}
