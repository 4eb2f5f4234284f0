// The pure-copy template: runs pass from global to global memory. Where source and target are out of step, lanes shift
// the vectors.
#include "common/tile_ranges.cuh"
#include "copy/runs.cuh"

template <bool ALIGNED>
DEVICE void copyRegions(const TileRangesLaunch& launch) {
  forEachTileOfBlock<CopyRegion>(launch, [&](const CopyRegion& region, u32 word, u32 tile) {
    moveRuns<ALIGNED>(launch.table, word, region, tile * TILE_ITEMS + threadIndex() / WARP * WARP_ITEMS);
  });
}

KERNEL(pure_copy_aligned, TileRangesLaunch, THREADS, 4) { copyRegions<true>(launch); }
KERNEL(pure_copy, TileRangesLaunch, THREADS, 4) { copyRegions<false>(launch); }
