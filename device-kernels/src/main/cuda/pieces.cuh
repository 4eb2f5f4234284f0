// Deals the chunks of a table of pieces to blocks.
#pragma once
#include "runs.cuh"
#include "transpose.cuh"

// The table has each piece's first chunk, as 32-bit numbers, and then the pieces.
struct PiecesLaunch {
  u32 pieces, recordWords;
  u32 chunks, chunksPerBlock;
  u64 unused[5];
  Table table;

  DEVICE const u64* record(u32 index) const { return table.words() + (pieces + 1) / 2 + u64(index) * recordWords; }
};

// A warp tries 32 pieces at once, so 100,000 take four rounds.
DEVICE u32 pieceOfChunk(const PiecesLaunch& launch, u32 chunk) {
  const u32* firstChunks = reinterpret_cast<const u32*>(launch.table.words());
  u32 first = 0;
  ROLLED for (u32 count = launch.pieces; count > 1;) {
    u32 step = (count + WARP - 1) / WARP, tried = threadIndex() * step;
    u32 skipped = (countLanes(tried < count && firstChunks[first + tried] <= chunk) - 1) * step;
    first += skipped;
    count = least(step, count - skipped);
  }
  return first;
}

template <bool ALIGNED, bool TRANSPOSES>
DEVICE void copyPieces(const PiecesLaunch& launch) {
  u32 chunk = blockIndex() * launch.chunksPerBlock;
  u32 end = least(chunk + launch.chunksPerBlock, launch.chunks);
  bool reader = threadIndex() < WARP;
  const Piece& piece = shared<Piece>(0);
  ROLLED for (u32 index = reader ? pieceOfChunk(launch, chunk) : 0;; index++) {
    if (reader) {
      const u64* record = launch.record(index);
      ROLLED for (u32 i = threadIndex(); i < launch.recordWords; i += WARP) shared<u64>(8 * i) = record[i];
    }
    barrier();
    ROLLED for (u32 stop = least(end, piece.endChunk); chunk < stop; chunk++) {
      if (TRANSPOSES && piece.mode == TRANSPOSE) {
        transposeTile(piece, chunk - piece.firstChunk);
      } else {
        moveRuns<ALIGNED>(piece, (chunk - piece.firstChunk) * CHUNK_SLOTS + threadIndex() / WARP * WARP_SLOTS);
      }
    }
    if (chunk == end) return;
    barrier();
  }
}
