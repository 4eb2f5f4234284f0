// The SIMT template: a warp for each of many small pieces, with no search and no shared memory. A block takes
// chunksPerBlock of them.
#include "chunks.cuh"
#include "runs.cuh"

KERNEL(simt, ChunksLaunch, THREADS, 3) {
  u32 first = blockIndex() * launch.chunksPerBlock, end = least(first + launch.chunksPerBlock, launch.records);
  ROLLED for (u32 index = first + threadIndex() / WARP; index < end; index += THREADS / WARP) {
    const Piece& piece = *reinterpret_cast<const Piece*>(launch.record(index));
    ROLLED for (u32 slot = 0; slot < piece.slots; slot += WARP_SLOTS) moveRuns<false>(piece, slot);
  }
}
