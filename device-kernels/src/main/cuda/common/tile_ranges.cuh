// Shares the tiles of a launch among its blocks. Each record of the table owns a range of tile numbers.
#pragma once
#include "common/table.cuh"

EXPORTED struct TileRangesLaunch {
  Directory records;
  u32 tiles, tilesPerBlock;
  Table table;
};

// What each record starts with.
struct TileRange {
  u32 first, end;
};

// Calls `work` with each of the block's tiles: its record, the record's word, and the tile's number there.
template <typename Record, typename Work>
DEVICE void forEachTileOfBlock(const TileRangesLaunch& launch, Work work) {
  u32 tile = blockIndex() * launch.tilesPerBlock, end = least(tile + launch.tilesPerBlock, launch.tiles);
  ROLLED do {
    u32 word;
    Record record = Reader(launch.table).find<Record>(launch.records, tile, word);
    work(record, word, tile - record.first);
  } while (++tile < end);
}

// Room at the start of shared memory for a record of the highest rank.
EXPORTED constexpr u32 RECORD_BYTES = 2048;

// Copies a record there, for a kernel that reads it too often to hold it in registers.
DEVICE void shareRecord(const TileRangesLaunch& launch, u32 word) {
  if (threadIndex() < launch.records.recordWords)
    shared<u64>(8 * threadIndex()) = Reader(launch.table).read<u64>(word + threadIndex());
  barrier();
}
static_assert(RECORD_BYTES <= 8 * THREADS);
