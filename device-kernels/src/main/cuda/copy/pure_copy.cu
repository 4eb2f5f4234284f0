// The pure-copy template: runs pass from global to global memory. Where source and target are out of step, lanes shift
// the vectors.
#include "common/chunks.cuh"
#include "copy/runs.cuh"

template <bool ALIGNED>
DEVICE void copyPieces(const ChunksLaunch& launch) {
  forEachChunk<Piece>(launch, [&](const Piece& piece, u32 word, u32 chunk) {
    moveRuns<ALIGNED>(launch.table, word, piece, chunk * CHUNK_SLOTS + threadIndex() / WARP * WARP_SLOTS);
  });
}

KERNEL(pure_copy_aligned, ChunksLaunch, THREADS, 4) { copyPieces<true>(launch); }
KERNEL(pure_copy, ChunksLaunch, THREADS, 4) { copyPieces<false>(launch); }
