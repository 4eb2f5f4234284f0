// Deals the chunks of a table of records to blocks.
#pragma once
#include "common/table.cuh"

EXPORTED struct ChunksLaunch {
  Directory records;
  u32 chunks, chunksPerBlock;
  Table table;
};

// What each record starts with.
struct ChunkRange {
  u32 first, end;
};

// Calls `work` with each of the block's chunks: its record, the record's word, and the chunk's number there.
template <typename Record, typename Work>
DEVICE void forEachChunk(const ChunksLaunch& launch, Work work) {
  u32 chunk = blockIndex() * launch.chunksPerBlock, end = least(chunk + launch.chunksPerBlock, launch.chunks);
  ROLLED do {
    u32 word;
    Record record = Reader(launch.table).find<Record>(launch.records, chunk, word);
    work(record, word, chunk - record.first);
  } while (++chunk < end);
}

// Room at the start of shared memory for a record of the highest rank.
EXPORTED constexpr u32 RECORD_BYTES = 2048;

// Copies a record there, for a kernel that reads it too often to hold it in registers.
DEVICE void shareRecord(const ChunksLaunch& launch, u32 word) {
  if (threadIndex() < launch.records.recordWords)
    shared<u64>(8 * threadIndex()) = Reader(launch.table).read<u64>(word + threadIndex());
  barrier();
}
static_assert(RECORD_BYTES <= 8 * THREADS);
