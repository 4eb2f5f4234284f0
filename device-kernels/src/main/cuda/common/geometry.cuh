// Sizes that all kernels share, and index arithmetic without division.
#pragma once
#include "common/intrinsics.cuh"

EXPORTED constexpr u32 VECTOR = 16;
EXPORTED constexpr u32 WARP = 32;
EXPORTED constexpr u32 SECTOR = 32;
EXPORTED constexpr u32 THREADS = 256;

// Kernels whose warps work alone have small blocks, which spread a small move over more multiprocessors.
EXPORTED constexpr u32 FEW_THREADS = 128;

// An item is what a thread moves at a time, at most a vector. Four vectors a thread keep 32 KiB in flight on a
// multiprocessor with only two blocks.
EXPORTED constexpr u32 ITEMS_PER_THREAD = 4;
EXPORTED constexpr u32 TILE_ITEMS = THREADS * ITEMS_PER_THREAD;
EXPORTED constexpr u32 DIRECT_TILE_BYTES = TILE_ITEMS * VECTOR;
EXPORTED constexpr u32 WARP_BYTES = WARP * ITEMS_PER_THREAD * VECTOR;

#define EACH_ITEM(k) UNROLLED for (u32 k = 0; k < ITEMS_PER_THREAD; k++)
#define EACH_WORD(j) UNROLLED for (u32 j = 0; j < 4; j++)

template <typename T>
DEVICE T least(T a, T b) {
  return a < b ? a : b;
}
template <typename T>
DEVICE T most(T a, T b) {
  return a > b ? a : b;
}

// Divides numbers under 2^31 by multiplying. The host works out the magic number and the shift.
EXPORTED struct Divisor {
  u32 value, magic, shift;
  DEVICE u32 quotient(u32 n) const { return (multiplyHigh(n, magic) + n) >> shift; }
};

// Divides numbers under 2^20 by a value that only the kernel knows.
struct SmallDivisor {
  float reciprocal;
  DEVICE explicit SmallDivisor(u32 value) : reciprocal(1.0f / float(value)) {}
  DEVICE u32 quotient(u32 n) const { return u32((float(n) + 0.5f) * reciprocal); }
};

DEVICE u32 laneIndex() { return threadIndex() % WARP; }
