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

// A warp tries 32 records at once, so 100,000 take four rounds.
DEVICE u32 recordOfChunk(const ChunksLaunch& launch, u32 chunk) {
  const u32* firstChunks = reinterpret_cast<const u32*>(launch.table.words());
  u32 first = 0;
  ROLLED for (u32 count = launch.records; count > 1;) {
    u32 step = (count + WARP - 1) / WARP, tried = threadIndex() * step;
    u32 skipped = (countLanes(tried < count && firstChunks[first + tried] <= chunk) - 1) * step;
    first += skipped;
    count = least(step, count - skipped);
  }
  return first;
}

// Calls `work` with each of the block's chunks: its record, which is at the start of shared memory, and its number there.
template <typename Record, typename Work>
DEVICE void forEachChunk(const ChunksLaunch& launch, Work work) {
  u32 chunk = blockIndex() * launch.chunksPerBlock;
  u32 end = least(chunk + launch.chunksPerBlock, launch.chunks);
  bool reader = threadIndex() < WARP;
  const Record& record = shared<Record>(0);
  ROLLED for (u32 index = reader ? recordOfChunk(launch, chunk) : 0;; index++) {
    if (reader) {
      const u64* words = launch.record(index);
      ROLLED for (u32 i = threadIndex(); i < launch.recordWords; i += WARP) shared<u64>(8 * i) = words[i];
    }
    barrier();
    ROLLED for (u32 stop = least(end, record.endChunk); chunk < stop; chunk++) work(record, chunk - record.firstChunk);
    if (chunk == end) return;
    barrier();
  }
}
