// Sheets that only copy and fill: transposes, flips, and pads of short rows.
#include "sheet.cuh"

KERNEL(sheet_copy, ChunksLaunch, THREADS, 4) {
  forEachChunk<Sheet, 4>(launch, [](const Sheet& sheet, u32 tile) {
    moveTile<false>(sheet, tile, [](const Part& part, const Strand& strand) { copyStrand(part, strand); });
  });
}
