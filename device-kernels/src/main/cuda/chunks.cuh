// Deals the chunks of a table of records to blocks.
#pragma once
#include "geometry.cuh"

// The table has each record's first chunk, as 32-bit numbers, and then the records.
struct ChunksLaunch {
  u32 records, recordWords;
  u32 chunks, chunksPerBlock;
  Table table;

  DEVICE const u64* record(u32 index) const { return table.words() + (records + 1) / 2 + u64(index) * recordWords; }
};

// The first warp copies a record to the start of shared memory. The whole block waits for it, so a lane that has
// several words of it makes LOADS at once.
template <u32 LOADS>
DEVICE void loadRecord(const ChunksLaunch& launch, u32 index) {
  if (threadIndex() < WARP) {
    const u64* words = launch.record(index);
  ROLLED for (u32 i = threadIndex(); i < launch.recordWords; i += LOADS * WARP) {
      u64 loaded[LOADS] = {};
      UNROLLED for (u32 k = 0; k < LOADS; k++) if (i + k * WARP < launch.recordWords) loaded[k] = words[i + k * WARP];
      UNROLLED for (u32 k = 0; k < LOADS; k++) if (i + k * WARP < launch.recordWords) shared<u64>(8 * (i + k * WARP)) = loaded[k];
    }
  }
  barrier();
}

// Only the first warp needs the answer.
DEVICE u32 recordOf(const ChunksLaunch& launch, u32 chunk) {
  return threadIndex() < WARP ? lastAtMost(reinterpret_cast<const u32*>(launch.table.words()), launch.records, chunk) : 0;
}

// Calls `work` with each of the block's chunks: its record, and its number there.
template <typename Record, u32 LOADS = 1, typename Work>
DEVICE void forEachChunk(const ChunksLaunch& launch, Work work) {
  u32 chunk = blockIndex() * launch.chunksPerBlock;
  u32 end = least(chunk + launch.chunksPerBlock, launch.chunks);
  const Record& record = shared<Record>(0);
  ROLLED for (u32 index = recordOf(launch, chunk);; index++) {
    loadRecord<LOADS>(launch, index);
    ROLLED for (u32 stop = least(end, record.endChunk); chunk < stop; chunk++) work(record, chunk - record.firstChunk);
    if (chunk == end) return;
    barrier();
  }
}
