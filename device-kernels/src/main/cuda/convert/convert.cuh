// Any move that has steps, with its plain copies and fills, and with no tile. A thread loads 64 bytes' worth of slots,
// runs its strip's program on them in registers, and stores them.
#pragma once
#include "common/chunks.cuh"
#include "convert/program.cuh"
#include "convert/strip.cuh"

template <typename Word, u32 NARROW_SLOTS = SLOTS>
DEVICE void convertChunk(const Reader& table, const Strip& strip, u32 chunk) {
  constexpr u32 COUNT = NARROW_SLOTS * sizeof(u32) / sizeof(Word);
  u32 warpFirst = (chunk * THREADS + threadIndex() / WARP * WARP) * COUNT;
  if (warpFirst >= strip.slots) return;
  Slot slots[COUNT];
  locate(strip, warpFirst + threadIndex() % WARP, slots);
  Word values[COUNT * LANES] = {};
  switch (strip.fromBits) {
    case 0:
      return fillSlots(strip, slots);
    case 4:
      loadHalves(strip, slots, values);
      break;
    case 8:
      loadSlots<u8>(strip, slots, values);
      break;
    case 16:
      loadSlots<u16>(strip, slots, values);
      break;
    case 32:
      loadSlots<u32>(strip, slots, values);
      break;
    default:
      if constexpr (sizeof(Word) == 8) loadSlots<u64>(strip, slots, values);
  }

  runProgram<true>(table, strip.program, values, false, [&](u32 i) {
    return slots[i / LANES].entry + i32(slots[i / LANES].element(i % LANES, strip.length)) * strip.entryStep;
  });
  switch (strip.toBits) {
    case 4:
      return storeHalves(strip, slots, values);
    case 8:
      return storeSlots<u8>(strip, slots, values);
    case 16:
      return storeSlots<u16>(strip, slots, values);
    case 32:
      return storeSlots<u32>(strip, slots, values);
    default:
      if constexpr (sizeof(Word) == 8) storeSlots<u64>(strip, slots, values);
  }
}

template <typename Word>
DEVICE void convertStrips(const ChunksLaunch& launch) {
  forEachChunk<ChunkRange>(launch, [&](ChunkRange, u32 word, u32 chunk) {
    shareRecord(launch, word);
    convertChunk<Word>(Reader(launch.table), shared<Strip>(0), chunk);
    barrier();
  });
}
