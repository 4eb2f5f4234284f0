// Sizes that the planners also know (Geometry.java), and index arithmetic without division.
#pragma once
#include "intrinsics.cuh"

constexpr u32 VECTOR = 16;
constexpr u32 WARP = 32;
constexpr u32 SECTOR = 32;
constexpr u32 THREADS = 256;
constexpr u32 SLOTS = 4;
constexpr u32 CHUNK_SLOTS = THREADS * SLOTS;
constexpr u32 CHUNK_BYTES = CHUNK_SLOTS * VECTOR;
constexpr u32 WARP_BYTES = WARP * SLOTS * VECTOR;
constexpr u32 MAX_PAD_AXES = 6;
constexpr u32 MAX_SHEET_RANK = 4;
constexpr u32 MAX_STRAND_RANK = 4;
constexpr u32 SHEET_BYTES = 3392;

#define EACH_SLOT(k) UNROLLED for (u32 k = 0; k < SLOTS; k++)
#define EACH_WORD(j) UNROLLED for (u32 j = 0; j < 4; j++)

template <typename T>
DEVICE T least(T a, T b) {
  return a < b ? a : b;
}
template <typename T>
DEVICE T most(T a, T b) {
  return a > b ? a : b;
}

// Divides numbers under 2^31 by multiplying. The host works out the magic number.
struct Divisor {
  u32 value, magic;
  DEVICE u32 quotient(u32 n) const { return (multiplyHigh(n, magic) + n) >> (32 - leadingZeros(value - 1)); }
};

// Divides numbers under 2^20 by a value that only the kernel knows.
struct SmallDivisor {
  float reciprocal;
  DEVICE explicit SmallDivisor(u32 value) : reciprocal(1.0f / float(value)) {}
  DEVICE u32 quotient(u32 n) const { return u32((float(n) + 0.5f) * reciprocal); }
};

DEVICE u32 laneIndex() { return threadIndex() % WARP; }

// The index of the last of some rising numbers that is at most the value. A warp tries 32 at once, so 100,000 take four
// rounds.
DEVICE u32 lastAtMost(const u32* numbers, u32 count, u32 value) {
  u32 first = 0;
  ROLLED while (count > 1) {
    u32 step = (count + WARP - 1) / WARP, tried = laneIndex() * step;
    u32 skipped = (countLanes(tried < count && numbers[first + tried] <= value) - 1) * step;
    first += skipped;
    count = least(step, count - skipped);
  }
  return first;
}

// A launch's records: in its parameters while they fit, else in device memory.
struct Table {
  const u64* external;
  u64 internal[499];
  DEVICE const u64* words() const { return external ? external : internal; }
};
