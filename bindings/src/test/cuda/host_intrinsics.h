// The names of intrinsics.cuh for g++, so that the real kernels run on the host, with every access checked.
#pragma once
#include <bit>
#include <cmath>
#include <cstring>

#include "machine.h"

#define DEVICE inline
#define RARELY_CALLED inline
#define CONSTANT_TABLE static const
#define UNROLLED
#define UNROLLED_BY_4
#define ROLLED
#define KERNEL(name, Launch, threads, blocks)                                                         \
  static void name(const Launch&);                                                                    \
  static const bool name##_known =                                                                    \
      machine::define(#name, {[](const void* p) { name(*static_cast<const Launch*>(p)); }, threads}); \
  static void name(const Launch& launch)

inline u32 threadIndex() { return machine::thread; }
inline u32 blockIndex() { return machine::block; }
inline u32 gridBlocks() { return machine::blocks; }
inline void barrier() { machine::barrier(); }
inline u32 shuffle(u32 value, u32 lane) { return machine::exchange(value)[lane]; }
inline u32 lanesWith(bool vote) {
  const u32* votes = machine::exchange(vote);
  u32 lanes = 0;
  for (u32 lane = 0; lane < 32; lane++) lanes |= votes[lane] << lane;
  return lanes;
}
inline u32 countLanes(bool vote) { return std::popcount(lanesWith(vote)); }

template <typename T>
T load(u64 address) {
  return *static_cast<T*>(machine::global(address, sizeof(T)));
}
template <typename T>
void store(u64 address, T value) {
  *static_cast<T*>(machine::global(address, sizeof(T))) = value;
}
inline Halves loadAnywhere(const Halves* word) { return *word; }
template <typename Unit, typename Word>
void loadIfBelow(i32 index, i32 count, Unit, u64 address, Word& value) {
  if (index < count) value = load<Unit>(address);
}
template <typename Unit, typename Word>
void storeIfBelow(i32 index, i32 count, Unit, u64 address, Word value) {
  if (index < count) store<Unit>(address, value);
}
inline void loadPair(u64 address, u32& low, u32& high) {
  u64 both = load<u64>(address);
  low = u32(both), high = both >> 32;
}
inline void storePair(u64 address, u32 low, u32 high) { store(address, low | u64(high) << 32); }
template <typename T>
T& shared(u32 offset) {
  return *static_cast<T*>(machine::shared(offset, sizeof(T), alignof(T)));
}
inline void warpBarrier() { shuffle(0, 0); }
inline u64 addProduct(u64 base, i32 a, i32 b) { return base + i64(a) * b; }

inline u32 sharedAddress(u32 offset) { return offset; }
template <u32 BYTES>
u32 readShared(u32 address) {
  return BYTES == 1 ? shared<u8>(address) : BYTES == 2 ? shared<u16>(address) : shared<u32>(address);
}
template <u32 BYTES>
void writeShared(u32 address, u32 value) {
  if (BYTES == 1) shared<u8>(address) = value;
  if (BYTES == 2) shared<u16>(address) = value;
  if (BYTES == 4) shared<u32>(address) = value;
}

inline u32 opaque(u32 value) { return value; }
inline u64 opaque(u64 value) { return value; }
inline u32 multiplyHigh(u32 a, u32 b) { return u64(a) * b >> 32; }
inline u32 funnelRight(u32 low, u32 high, u32 bits) { return (u64(high) << 32 | low) >> (bits & 31); }
inline u32 permuteBytes(u32 low, u32 high, u32 selector) {
  u32 result = 0;
  for (u32 i = 0; i < 4; i++) result |= u32(u8((u64(high) << 32 | low) >> 8 * (selector >> 4 * i & 7))) << 8 * i;
  return result;
}
inline u32 countBits(u32 value) { return std::popcount(value); }
inline u32 leadingZeros(u32 value) { return std::countl_zero(value); }
inline u32 leadingZeros(u64 value) { return std::countl_zero(value); }
inline float fused(float a, float b, float c) { return std::fma(a, b, c); }
inline double fused(double a, double b, double c) { return std::fma(a, b, c); }
inline float squareRoot(float x) { return std::sqrt(x); }
inline double squareRoot(double x) { return std::sqrt(x); }
inline float nearest(float x) { return std::nearbyint(x); }
inline double nearest(double x) { return std::nearbyint(x); }
inline u64 nearestInteger(double x) { return std::nearbyint(x); }
inline i32 truncated(float x) { return std::isnan(x) ? 0 : i32(std::fmin(std::fmax(double(x), -0x1p31), 0x1p31 - 1)); }
inline u32 unlessNan(float x, u32 number, u32 nan) { return std::isnan(x) ? nan : number; }
inline u32 halfOf(float x) {
  if (std::isnan(x)) return 0x7FFF;
  double magnitude = std::fmin(std::fabs(x), 65536.0);
  int exponent = magnitude < 0x1p-14 ? -14 : std::ilogb(magnitude);
  return std::signbit(x) << 15 | (((exponent + 14) << 10) + u32(std::nearbyint(std::ldexp(magnitude, 10 - exponent))));
}
inline float floatOfHalf(u16 half) {
  int exponent = half >> 10 & 31, mantissa = half & 1023;
  float magnitude = exponent == 31 ? (mantissa ? NAN : INFINITY)
                    : exponent     ? std::ldexp(1024 + mantissa, exponent - 25)
                                   : std::ldexp(mantissa, -24);
  return half >> 15 ? -magnitude : magnitude;
}
inline u32 bitsOf(float x) { return std::bit_cast<u32>(x); }
inline u64 bitsOf(double x) { return std::bit_cast<u64>(x); }
inline float floatOf(u32 bits) { return std::bit_cast<float>(bits); }
inline double doubleOf(u64 bits) { return std::bit_cast<double>(bits); }
