// Sizes that the planners also know (Geometry.java), and index arithmetic without division.
#pragma once
#include "intrinsics.cuh"

constexpr u32 VECTOR = 16;
constexpr u32 WARP = 32;
constexpr u32 THREADS = 256;
constexpr u32 SLOTS = 4;
constexpr u32 CHUNK_SLOTS = THREADS * SLOTS;
constexpr u32 CHUNK_BYTES = CHUNK_SLOTS * VECTOR;
constexpr u32 MAX_PAD_AXES = 6;
constexpr u32 PIECE_BYTES = 1664;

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

// A launch's records: in its parameters while they fit, else in device memory.
struct Table {
  const u64* external;
  u64 internal[504];
  DEVICE const u64* words() const { return external ? external : internal; }
};
