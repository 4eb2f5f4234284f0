// A warp moves 128 items of a region from global to global memory, with all its loads ahead of its stores.
#pragma once
#include "copy/copy_region.cuh"

constexpr u32 WARP_ITEMS = WARP * ITEMS_PER_THREAD;

template <typename Element>
DEVICE void moveDirect(const Place (&places)[ITEMS_PER_THREAD], u32 first, u32 items) {
  Element values[ITEMS_PER_THREAD] = {};
  EACH_ITEM (k) {
    if (first + k * WARP < items) values[k] = load<Element>(places[k].source + places[k].item * u32(sizeof(Element)));
  }
  EACH_ITEM (k) {
    if (first + k * WARP < items) store(places[k].target + places[k].item * u32(sizeof(Element)), values[k]);
  }
}

// How far into its run an item's aligned target vector starts; the first may start before the run.
DEVICE i32 positionOf(const Place& place) {
  return i32(place.item * VECTOR - phaseOf(place.target));
}

DEVICE void fillVectors(const CopyRegion& region, const Place (&places)[ITEMS_PER_THREAD], u32 first) {
  Vector pattern = vectorOf(region.low, region.high);
  EACH_ITEM (k) {
    i32 position = positionOf(places[k]);
    if (first + k * WARP < region.items)
      storeRange(places[k].target + position, pattern, -position, region.run - position);
  }
}

// Each lane loads the aligned source vector where its bytes start, and takes the next one from the next item's lane.
DEVICE void shiftVectors(const CopyRegion& region, const Place (&places)[ITEMS_PER_THREAD], u32 first) {
  u32 lane = threadIndex() % WARP, items = region.items;
  i32 run = region.run;
  u64 low = region.low, high = region.high;
  Vector loaded[ITEMS_PER_THREAD + 1] = {};
  u32 shifts = 0;
  EACH_ITEM (k) {
    i32 position = positionOf(places[k]);
    u32 shift = phaseOf(places[k].source + position);
    shifts |= shift << 8 * k;
    position -= shift;
    u64 address = places[k].source + position;
    if (first + k * WARP >= items) continue;
    if (position > -i32(VECTOR) && position < run) loaded[k] = loadWithin(address, low, high);
    // The warp's last item has no neighbour, so its lane loads twice.
    if (k + 1 == ITEMS_PER_THREAD && lane == WARP - 1 && position + i32(VECTOR) < run)
      loaded[ITEMS_PER_THREAD] = loadWithin(address + VECTOR, low, high);
  }
  shifts = opaque(shifts);
  EACH_ITEM (k) {
    Vector next;
    EACH_WORD (j) {
      u32 offered = k + 1 < ITEMS_PER_THREAD && lane == 0 ? loaded[k + 1].word[j] : loaded[k].word[j];
      next.word[j] = shuffle(offered, (lane + 1) % WARP);
      if (k + 1 == ITEMS_PER_THREAD && lane == WARP - 1) next.word[j] = loaded[ITEMS_PER_THREAD].word[j];
    }
    i32 position = positionOf(places[k]);
    Vector value = realigned(loaded[k], next, shifts >> 8 * k);
    if (first + k * WARP < items) storeRange(places[k].target + position, value, -position, run - position);
  }
}

// With ALIGNED, the kernel has only whole vectors and fills, and needs half the registers.
template <bool ALIGNED>
DEVICE void moveRuns(const Table& table, u32 word, const CopyRegion& region, u32 warpFirst) {
  u32 items = region.items, first = warpFirst + threadIndex() % WARP;
  if (warpFirst >= items) return;
  Place places[ITEMS_PER_THREAD];
  locate(Reader(table), word, region, first, WARP, places);
  u32 elementBytes = region.elementBytes;
  if (region.mode == FILL) {
    fillVectors(region, places, first);
  } else if (!ALIGNED && region.mode == SHIFT) {
    shiftVectors(region, places, first);
  } else if (ALIGNED || elementBytes == 16) {
    moveDirect<Vector>(places, first, items);
  } else if (elementBytes == 8) {
    moveDirect<u64>(places, first, items);
  } else if (elementBytes == 4) {
    moveDirect<u32>(places, first, items);
  } else if (elementBytes == 2) {
    moveDirect<u16>(places, first, items);
  } else {
    moveDirect<u8>(places, first, items);
  }
}
