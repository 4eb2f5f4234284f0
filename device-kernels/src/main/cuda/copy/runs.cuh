// A warp moves 128 slots of a piece from global to global memory, with all its loads ahead of its stores.
#pragma once
#include "copy/piece.cuh"

constexpr u32 WARP_SLOTS = WARP * SLOTS;

template <typename Unit>
DEVICE void moveUnits(const Place (&places)[SLOTS], u32 first, u32 slots) {
  Unit values[SLOTS] = {};
  EACH_SLOT (k) {
    if (first + k * WARP < slots) values[k] = load<Unit>(places[k].source + places[k].slot * u32(sizeof(Unit)));
  }
  EACH_SLOT (k) {
    if (first + k * WARP < slots) store(places[k].target + places[k].slot * u32(sizeof(Unit)), values[k]);
  }
}

// How far into its run a slot's aligned target vector starts; the first may start before the run.
DEVICE i32 positionOf(const Place& place) {
  return i32(place.slot * VECTOR - phaseOf(place.target));
}

DEVICE void fillVectors(const Piece& piece, const Place (&places)[SLOTS], u32 first) {
  Vector pattern = vectorOf(piece.low, piece.high);
  EACH_SLOT (k) {
    i32 position = positionOf(places[k]);
    if (first + k * WARP < piece.slots)
      storeRange(places[k].target + position, pattern, -position, piece.run - position);
  }
}

// Each lane loads the aligned source vector where its bytes start, and takes the next one from the next slot's lane.
DEVICE void shiftVectors(const Piece& piece, const Place (&places)[SLOTS], u32 first) {
  u32 lane = threadIndex() % WARP, slots = piece.slots;
  i32 run = piece.run;
  u64 low = piece.low, high = piece.high;
  Vector loaded[SLOTS + 1] = {};
  u32 shifts = 0;
  EACH_SLOT (k) {
    i32 position = positionOf(places[k]);
    u32 shift = phaseOf(places[k].source + position);
    shifts |= shift << 8 * k;
    position -= shift;
    u64 address = places[k].source + position;
    if (first + k * WARP >= slots) continue;
    if (position > -i32(VECTOR) && position < run) loaded[k] = loadWithin(address, low, high);
    // The warp's last slot has no neighbour, so its lane loads twice.
    if (k + 1 == SLOTS && lane == WARP - 1 && position + i32(VECTOR) < run)
      loaded[SLOTS] = loadWithin(address + VECTOR, low, high);
  }
  shifts = opaque(shifts);
  EACH_SLOT (k) {
    Vector next;
    EACH_WORD (j) {
      u32 offered = k + 1 < SLOTS && lane == 0 ? loaded[k + 1].word[j] : loaded[k].word[j];
      next.word[j] = shuffle(offered, (lane + 1) % WARP);
      if (k + 1 == SLOTS && lane == WARP - 1) next.word[j] = loaded[SLOTS].word[j];
    }
    i32 position = positionOf(places[k]);
    Vector value = realigned(loaded[k], next, shifts >> 8 * k);
    if (first + k * WARP < slots) storeRange(places[k].target + position, value, -position, run - position);
  }
}

// A kernel that is all whole vectors and fills needs half the registers.
template <bool ALIGNED>
DEVICE void moveRuns(const Table& table, u32 word, const Piece& piece, u32 warpFirst) {
  u32 slots = piece.slots, first = warpFirst + threadIndex() % WARP;
  if (warpFirst >= slots) return;
  Place places[SLOTS];
  locate(Reader(table), word, piece, first, WARP, places);
  u32 unit = piece.unit;
  if (piece.mode == FILL) {
    fillVectors(piece, places, first);
  } else if (!ALIGNED && piece.mode == SHIFT) {
    shiftVectors(piece, places, first);
  } else if (ALIGNED || unit == 16) {
    moveUnits<Vector>(places, first, slots);
  } else if (unit == 8) {
    moveUnits<u64>(places, first, slots);
  } else if (unit == 4) {
    moveUnits<u32>(places, first, slots);
  } else if (unit == 2) {
    moveUnits<u16>(places, first, slots);
  } else {
    moveUnits<u8>(places, first, slots);
  }
}
