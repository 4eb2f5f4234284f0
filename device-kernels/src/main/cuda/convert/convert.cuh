// Any move that has steps, with its plain copies and fills, and with no staging. A thread loads 64 bytes' worth of
// items, runs its region's program on them in registers, and stores them.
#pragma once
#include "common/tile_ranges.cuh"
#include "convert/convert_region.cuh"
#include "convert/program.cuh"

template <typename Word, u32 NARROW_ITEMS = ITEMS_PER_THREAD>
DEVICE void convertTile(const Reader& table, const ConvertRegion& region, u32 tile) {
  constexpr u32 COUNT = NARROW_ITEMS * sizeof(u32) / sizeof(Word);
  u32 warpFirst = (tile * THREADS + threadIndex() / WARP * WARP) * COUNT;
  if (warpFirst >= region.items) return;
  Item items[COUNT];
  locate(region, warpFirst + threadIndex() % WARP, items);
  Word values[COUNT * ITEM_ELEMENTS] = {};
  switch (region.fromBits) {
    case 0:
      return fillItems(region, items);
    case 4:
      loadHalves(region, items, values);
      break;
    case 8:
      loadItems<u8>(region, items, values);
      break;
    case 16:
      loadItems<u16>(region, items, values);
      break;
    case 32:
      loadItems<u32>(region, items, values);
      break;
    default:
      if constexpr (sizeof(Word) == 8) loadItems<u64>(region, items, values);
  }

  runProgram<true>(table, region.program, values, false, [&](u32 i) {
    return items[i / ITEM_ELEMENTS].entry +
           i32(items[i / ITEM_ELEMENTS].element(i % ITEM_ELEMENTS, region.length)) * region.entryStep;
  });
  switch (region.toBits) {
    case 4:
      return storeHalves(region, items, values);
    case 8:
      return storeItems<u8>(region, items, values);
    case 16:
      return storeItems<u16>(region, items, values);
    case 32:
      return storeItems<u32>(region, items, values);
    default:
      if constexpr (sizeof(Word) == 8) storeItems<u64>(region, items, values);
  }
}

template <typename Word>
DEVICE void convertRegions(const TileRangesLaunch& launch) {
  forEachTileOfBlock<TileRange>(launch, [&](TileRange, u32 word, u32 tile) {
    shareRecord(launch, word);
    convertTile<Word>(Reader(launch.table), shared<ConvertRegion>(0), tile);
    barrier();
  });
}
