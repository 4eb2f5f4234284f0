// The SIMT template: a warp for each of many small regions, with no shared memory. A block takes
// tilesPerBlock of them.
#include "common/tile_ranges.cuh"
#include "copy/runs.cuh"

KERNEL(simt, TileRangesLaunch, THREADS, 3) {
  u32 first = blockIndex() * launch.tilesPerBlock, end = least(first + launch.tilesPerBlock, launch.tiles);
  ROLLED for (u32 index = first + threadIndex() / WARP; index < end; index += THREADS / WARP) {
    u32 word;
    CopyRegion region = Reader(launch.table).find<CopyRegion>(launch.records, index, word);
    ROLLED for (u32 item = 0; item < region.items; item += WARP_ITEMS)
      moveRuns<false>(launch.table, word, region, item);
  }
}
