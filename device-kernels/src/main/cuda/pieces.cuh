// A block's share of a table of pieces.
#pragma once
#include "chunks.cuh"
#include "runs.cuh"
#include "transpose.cuh"

template <bool ALIGNED, bool TRANSPOSES>
DEVICE void copyPieces(const ChunksLaunch& launch) {
  forEachChunk<Piece>(launch, [](const Piece& piece, u32 chunk) {
    if (TRANSPOSES && piece.mode == TRANSPOSE) {
      transposeTile(piece, chunk);
    } else {
      moveRuns<ALIGNED>(piece, chunk * CHUNK_SLOTS + threadIndex() / WARP * WARP_SLOTS);
    }
  });
}
