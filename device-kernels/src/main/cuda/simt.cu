// A warp for each of many small pieces, with no search and no shared memory.
#include "pieces.cuh"

KERNEL(simt, ChunksLaunch, THREADS, 3) {
  u32 index = blockIndex() * (THREADS / WARP) + threadIndex() / WARP;
  if (index >= launch.records) return;
  const Piece& piece = *reinterpret_cast<const Piece*>(launch.record(index));
  ROLLED for (u32 first = 0; first < piece.slots; first += WARP_SLOTS) moveRuns<false>(piece, first);
}
