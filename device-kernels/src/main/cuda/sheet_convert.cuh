// Sheets whose strands convert. A thread takes 64 bytes' worth of its strand at a time through the part's program.
#pragma once
#include "program.cuh"
#include "sheet.cuh"

template <typename Unit, typename Word, u32 COUNT>
DEVICE void readBatch(u32 from, u32 step, u32 count, Word (&values)[COUNT]) {
  from = sharedAddress(from);
  auto read = [](u32 at) -> Word {
    if constexpr (sizeof(Unit) == 8) return readShared<4>(at) | u64(readShared<4>(at + 4)) << 32;
    return readShared<sizeof(Unit)>(at);
  };
  if (count >= COUNT) {
  UNROLLED for (u32 i = 0; i < COUNT; i++) values[i] = read(from), from = opaque(from + step);
  } else {
    UNROLLED for (u32 i = 0; i < COUNT; i++) {
      if (i == count) break;
      values[i] = read(from), from = opaque(from + step);
    }
  }
}

template <typename Unit, typename Word, u32 COUNT>
DEVICE void writeBatch(u32 to, u32 step, u32 count, const Word (&values)[COUNT]) {
  to = sharedAddress(to);
  auto write = [&](Word value) {
    writeShared<(sizeof(Unit) < 4 ? sizeof(Unit) : 4)>(to, value);
    if constexpr (sizeof(Unit) == 8) writeShared<4>(to + 4, value >> 32);
    to = opaque(to + step);
  };
  if (count >= COUNT) {
    UNROLLED for (u32 i = 0; i < COUNT; i++) write(values[i]);
  } else {
    UNROLLED for (u32 i = 0; i < COUNT; i++) {
      if (i == count) break;
      write(values[i]);
    }
  }
}

template <typename Word>
DEVICE void convertStrand(const u64* table, const Part& part, Strand strand) {
  constexpr u32 COUNT = BATCH_BYTES / sizeof(Word);
  u32 sourceStep = part.sourceStep, targetStep = part.targetStep;
  i32 step = part.entryStep;
  ROLLED for (u32 left = strand.count;;) {
    Word values[COUNT] = {};
    bySize<Word>(part.fromBytes, [&](auto unit) { readBatch<decltype(unit)>(strand.source, sourceStep, strand.count, values); });
    runProgram<true>(table, part.program, values, step == 0, [&](u32 i) { return strand.entry + i32(least(i, strand.count - 1)) * step; });
    bySize<Word>(part.toBytes, [&](auto unit) { writeBatch<decltype(unit)>(strand.target, targetStep, strand.count, values); });
    if (left <= COUNT) return;
    // The last batch overlaps the one before it, so that it is full and needs no test for each element.
    u32 advance = least(left - COUNT, COUNT);
    left -= advance, strand.source += advance * sourceStep, strand.target += advance * targetStep, strand.entry += advance * step;
  }
}

template <typename Word>
DEVICE void convertSheets(const ChunksLaunch& launch) {
  forEachChunk<Sheet, 2>(launch, [&](const Sheet& sheet, u32 tile) {
    moveTile<true>(sheet, tile, [&](const Part& part, const Strand& strand) {
      if (part.unit) {
        copyStrand(part, strand);
      } else {
        convertStrand<Word>(launch.table.words(), part, strand);
      }
    });
  });
}
