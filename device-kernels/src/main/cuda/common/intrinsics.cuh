// Everything that the kernels use of CUDA. The tests supply the same names for the host.
#pragma once

using u8 = unsigned char;
using u16 = unsigned short;
using u32 = unsigned int;
using u64 = unsigned long long;
using i32 = int;
using i64 = long long;

// Marks a struct, an enum or a constant that Java needs too. device-kernels/tools/structs.py writes it there.
#define EXPORTED

struct alignas(16) Vector {
  u32 word[4];
};

struct alignas(8) Halves {
  u32 low, high;
};

#ifndef __CUDACC__
#include "host_intrinsics.h"
#else

#define DEVICE __device__ __forceinline__
#define RARELY_CALLED __device__ __noinline__
#define CONSTANT_TABLE static __constant__ const
#define UNROLLED _Pragma("unroll")
#define ROLLED _Pragma("unroll 1")
#define UNROLLED_BY_4 _Pragma("unroll 4")
#define KERNEL(name, Launch, threads, blocks) \
  static_assert(sizeof(Launch) <= 4096);      \
  extern "C" __global__ void __launch_bounds__(threads, blocks) name(const __grid_constant__ Launch launch)

extern __shared__ __align__(128) u8 sharedMemory[];

DEVICE u32 threadIndex() { return threadIdx.x; }
DEVICE u32 blockIndex() { return blockIdx.x; }
DEVICE u32 gridBlocks() { return gridDim.x; }
DEVICE void barrier() { __syncthreads(); }
DEVICE void warpBarrier() { __syncwarp(); }
DEVICE u32 shuffle(u32 value, u32 lane) { return __shfl_sync(~0u, value, lane); }
DEVICE u32 lanesWith(bool vote) { return __ballot_sync(~0u, vote); }
DEVICE u32 countLanes(bool vote) { return __popc(lanesWith(vote)); }

template <typename T>
DEVICE T load(u64 address) {
  return *static_cast<const T*>(__cvta_global_to_generic(address));
}
template <typename T>
DEVICE void store(u64 address, T value) {
  *static_cast<T*>(__cvta_global_to_generic(address)) = value;
}
// The compiler splits a struct's access when its words come from different branches.
template <>
DEVICE Vector load(u64 address) {
  Vector v;
  asm volatile("ld.global.v4.u32 {%0, %1, %2, %3}, [%4];"
               : "=r"(v.word[0]), "=r"(v.word[1]), "=r"(v.word[2]), "=r"(v.word[3])
               : "l"(address));
  return v;
}
template <>
DEVICE void store(u64 address, Vector v) {
  asm volatile("st.global.v4.u32 [%4], {%0, %1, %2, %3};" ::"r"(v.word[0]), "r"(v.word[1]), "r"(v.word[2]),
               "r"(v.word[3]), "l"(address));
}

// Any memory, through the L1 cache. As plain code, the compiler would merge it with a read of the parameters.
DEVICE Halves loadAnywhere(const Halves* word) {
  Halves value;
  asm("ld.v2.u32 {%0, %1}, [%2];" : "=r"(value.low), "=r"(value.high) : "l"(word));
  return value;
}

// Accesses that happen only if index < count. As plain code, each would be a branch.
#define IF_BELOW(access) "{ .reg .pred p; setp.lt.s32 p, %1, %2; @p " access "; }"
#define GUARDED(Element, Word, type, kind)                                                                          \
  DEVICE void loadIfBelow(i32 index, i32 count, Element, u64 address, Word& value) {                                \
    asm volatile(IF_BELOW("ld.global." type " %0, [%3]") : "+" kind(value) : "r"(index), "r"(count), "l"(address)); \
  }                                                                                                                 \
  DEVICE void storeIfBelow(i32 index, i32 count, Element, u64 address, Word value) {                                \
    asm volatile(IF_BELOW("st.global." type " [%3], %0")::kind(value), "r"(index), "r"(count), "l"(address));       \
  }
GUARDED(u8, u32, "u8", "r")
GUARDED(u16, u32, "u16", "r")
GUARDED(u32, u32, "u32", "r")
GUARDED(u8, u64, "u8", "l")
GUARDED(u16, u64, "u16", "l")
GUARDED(u32, u64, "u32", "l")
GUARDED(u64, u64, "u64", "l")

DEVICE void loadIfBelow(i32 index, i32 count, Vector, u64 address, Vector& value) {
  if (index < count) value = load<Vector>(address);
}
DEVICE void storeIfBelow(i32 index, i32 count, Vector, u64 address, Vector value) {
  if (index < count) store(address, value);
}

DEVICE void loadPair(u64 address, u32& low, u32& high) {
  asm volatile("ld.global.v2.u32 {%0, %1}, [%2];" : "=r"(low), "=r"(high) : "l"(address));
}
DEVICE void storePair(u64 address, u32 low, u32 high) {
  asm volatile("st.global.v2.u32 [%2], {%0, %1};" ::"r"(low), "r"(high), "l"(address));
}

template <typename T>
DEVICE T& shared(u32 offset) {
  return *reinterpret_cast<T*>(sharedMemory + offset);
}
// Addresses that include the start of shared memory, for loops that keep them in registers.
DEVICE u32 sharedAddress(u32 offset) {
  return __cvta_generic_to_shared(sharedMemory) + offset;
}
template <u32 BYTES>
DEVICE u32 readShared(u32 address) {
  u32 value;
  if (BYTES == 1) asm volatile("ld.shared.u8 %0, [%1];" : "=r"(value) : "r"(address) : "memory");
  if (BYTES == 2) asm volatile("ld.shared.u16 %0, [%1];" : "=r"(value) : "r"(address) : "memory");
  if (BYTES == 4) asm volatile("ld.shared.u32 %0, [%1];" : "=r"(value) : "r"(address) : "memory");
  return value;
}
template <u32 BYTES>
DEVICE void writeShared(u32 address, u32 value) {
  if (BYTES == 1) asm volatile("st.shared.u8 [%0], %1;" ::"r"(address), "r"(value) : "memory");
  if (BYTES == 2) asm volatile("st.shared.u16 [%0], %1;" ::"r"(address), "r"(value) : "memory");
  if (BYTES == 4) asm volatile("st.shared.u32 [%0], %1;" ::"r"(address), "r"(value) : "memory");
}

// Hides where a value came from, so that the compiler neither computes it again at each use nor hoists what follows.
DEVICE u32 opaque(u32 value) {
  asm volatile("" : "+r"(value));
  return value;
}
DEVICE u64 opaque(u64 value) {
  asm volatile("" : "+l"(value));
  return value;
}

// One instruction, where the compiler would widen both factors and take four.
DEVICE u64 addProduct(u64 base, i32 a, i32 b) {
  asm("mad.wide.s32 %0, %1, %2, %0;" : "+l"(base) : "r"(a), "r"(b));
  return base;
}

DEVICE u32 multiplyHigh(u32 a, u32 b) { return __umulhi(a, b); }
DEVICE u32 funnelRight(u32 low, u32 high, u32 bits) { return __funnelshift_r(low, high, bits); }
DEVICE u32 permuteBytes(u32 low, u32 high, u32 selector) { return __byte_perm(low, high, selector); }
DEVICE u32 countBits(u32 value) { return __popc(value); }
DEVICE u32 leadingZeros(u32 value) { return __clz(value); }
DEVICE u32 leadingZeros(u64 value) { return __clzll(value); }
DEVICE float fused(float a, float b, float c) { return __fmaf_rn(a, b, c); }
DEVICE double fused(double a, double b, double c) { return __fma_rn(a, b, c); }
DEVICE float squareRoot(float x) { return __fsqrt_rn(x); }
DEVICE double squareRoot(double x) { return __dsqrt_rn(x); }
DEVICE float nearest(float x) { return rintf(x); }
DEVICE double nearest(double x) { return rint(x); }
DEVICE u64 nearestInteger(double x) { return __double2ull_rn(x); }
DEVICE i32 truncated(float x) { return __float2int_rz(x); }
// The compiler would branch around the work for `number`.
DEVICE u32 unlessNan(float x, u32 number, u32 nan) {
  asm("{ .reg .pred p; setp.nan.f32 p, %1, %1; selp.u32 %0, %2, %0, p; }" : "+r"(number) : "f"(x), "r"(nan));
  return number;
}
DEVICE u32 halfOf(float x) {
  u16 half;
  asm("cvt.rn.f16.f32 %0, %1;" : "=h"(half) : "f"(x));
  return half;
}
DEVICE float floatOfHalf(u16 half) {
  float x;
  asm("cvt.f32.f16 %0, %1;" : "=f"(x) : "h"(half));
  return x;
}
DEVICE u32 bitsOf(float x) { return __float_as_uint(x); }
DEVICE u64 bitsOf(double x) { return __double_as_longlong(x); }
DEVICE float floatOf(u32 bits) { return __uint_as_float(bits); }
DEVICE double doubleOf(u64 bits) { return __longlong_as_double(bits); }

#endif
