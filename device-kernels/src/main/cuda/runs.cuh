// A warp moves 128 slots of a piece from global to global memory, with all its loads ahead of its stores.
#pragma once
#include "piece.cuh"

constexpr u32 WARP_SLOTS = WARP * SLOTS;

template <typename Unit>
DEVICE void moveUnits(const Place (&places)[SLOTS], u32 first, u32 slots) {
  Unit values[SLOTS];
  EACH_SLOT(k) {
    if (first + k * WARP < slots) values[k] = load<Unit>(places[k].source + places[k].slot * u32(sizeof(Unit)));
  }
  EACH_SLOT(k) {
    if (first + k * WARP < slots) store(places[k].target + places[k].slot * u32(sizeof(Unit)), values[k]);
  }
}

// How far into its run a slot's aligned target vector starts; the first may start before the run.
DEVICE i32 positionOf(const Place& place) { return i32(place.slot * VECTOR - phaseOf(place.target)); }

DEVICE void fillVectors(const Piece& piece, const Place (&places)[SLOTS], u32 first) {
  Vector pattern = vectorOf(piece.low, piece.high);
  EACH_SLOT(k) {
    i32 position = positionOf(places[k]);
    if (first + k * WARP < piece.slots) storeRange(places[k].target + position, pattern, -position, piece.run - position);
  }
}

// Each lane loads the aligned source vector where its bytes start, and takes the next one from the next slot's lane.
DEVICE void shiftVectors(const Piece& piece, const Place (&places)[SLOTS], u32 first) {
  u32 lane = threadIndex() % WARP, slots = piece.slots;
  i32 run = piece.run;
  u64 low = piece.low, high = piece.high;
  Vector loaded[SLOTS + 1] = {};
  UNROLLED for (u32 k = 0; k <= SLOTS; k++) {
    // The warp's last slot has no neighbour, so its lane loads twice.
    const Place& place = places[least(k, SLOTS - 1)];
    i32 position = positionOf(place) + (k == SLOTS ? i32(VECTOR) : 0);
    position -= phaseOf(place.source + position);
    bool wanted = k < SLOTS ? first + k * WARP < slots : lane == WARP - 1 && first + (SLOTS - 1) * WARP < slots;
    if (wanted && position > -i32(VECTOR) && position < run) loaded[k] = loadWithin(place.source + position, low, high, {});
  }
  EACH_SLOT(k) {
    Vector next;
    EACH_WORD(j) {
      u32 offered = k + 1 < SLOTS && lane == 0 ? loaded[k + 1].word[j] : loaded[k].word[j];
      next.word[j] = shuffle(offered, (lane + 1) % WARP);
      if (k + 1 == SLOTS && lane == WARP - 1) next.word[j] = loaded[SLOTS].word[j];
    }
    i32 position = positionOf(places[k]);
    Vector value = realigned(loaded[k], next, phaseOf(places[k].source + position));
    if (first + k * WARP < slots) storeRange(places[k].target + position, value, -position, run - position);
  }
}

DEVICE void moveRuns(const Piece& piece, u32 warpFirst) {
  u32 slots = piece.slots, first = warpFirst + threadIndex() % WARP;
  if (warpFirst >= slots) return;
  Place places[SLOTS];
  locate(piece, first, WARP, places);
  if (piece.mode == SHIFT) return shiftVectors(piece, places, first);
  if (piece.mode == FILL) return fillVectors(piece, places, first);
  u32 unit = piece.unit;
  if (unit == 16) return moveUnits<Vector>(places, first, slots);
  if (unit == 8) return moveUnits<u64>(places, first, slots);
  if (unit == 4) return moveUnits<u32>(places, first, slots);
  if (unit == 2) return moveUnits<u16>(places, first, slots);
  moveUnits<u8>(places, first, slots);
}
