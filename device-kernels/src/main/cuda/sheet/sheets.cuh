// One launch takes all sheets of a move, each by its own path. A sheet has whole warps, and whole blocks if it has
// tiles.
#pragma once
#include "sheet/elements.cuh"
#include "sheet/tiles.cuh"
#include "sheet/words.cuh"

template <typename Word, bool CONVERTS>
DEVICE void moveSheets(const SheetsLaunch& launch) {
  u32 warp = blockIndex() * (FEW_THREADS / WARP) + threadIndex() / WARP, word;
  if (warp >= launch.warps) return;
  Sheet sheet = Reader(launch.table).find<Sheet>(launch.sheets, warp, word);
  Reader table(launch.table, sheet.scattered);
  u32 thread = (warp - sheet.first) * WARP + laneIndex();
  Start start(sheet, sheet.path == TILES ? (warp - sheet.first) / (FEW_THREADS / WARP) : thread);
  if (sheet.path == TILES) return moveTile<Word, CONVERTS>(table, sheet, start);
  if (start.far >= sheet.far) return;
  if (sheet.path == WORDS) return moveWords(table, sheet, start);
  moveElements<Word, CONVERTS>(table, sheet, start);
}
