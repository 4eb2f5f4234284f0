// 16-byte vectors at the edges of runs, where only some bytes may be touched.
#pragma once
#include "common/geometry.cuh"

DEVICE u64 alignedDown(u64 address) { return address & ~u64(VECTOR - 1); }
DEVICE u32 phaseOf(u64 address) { return u32(address) & (VECTOR - 1); }

DEVICE Vector vectorOf(u64 low, u64 high) { return {{u32(low), u32(low >> 32), u32(high), u32(high >> 32)}}; }

// Selects, since indexing would move the vector to local memory.
DEVICE u32 wordAt(const Vector& v, u32 byte) {
  return byte & 8 ? (byte & 4 ? v.word[3] : v.word[2]) : (byte & 4 ? v.word[1] : v.word[0]);
}

// Shifts the vector down by one byte, and puts a new one on top.
DEVICE void pushByte(Vector& v, u32 byte) {
  EACH_WORD (j) v.word[j] = funnelRight(v.word[j], j < 3 ? v.word[(j + 1) % 4] : byte, 8);
}

// Loads an aligned vector. Its bytes outside [low, high) are never read.
DEVICE Vector loadWithin(u64 address, u64 low, u64 high) {
  Vector v = {};
  if (address >= low && address + VECTOR <= high) return load<Vector>(address);
  if (address + VECTOR <= low || address >= high) return v;
  ROLLED for (u64 at = address; at < address + VECTOR; at++) {
    pushByte(v, at >= low && at < high ? load<u8>(at) : 0);
  }
  return v;
}

// Stores bytes [from, to) of an aligned vector.
DEVICE void storeRange(u64 address, const Vector& v, i32 from, i32 to) {
  if (from <= 0 && to >= i32(VECTOR)) return store(address, v);
  to = least(to, i32(VECTOR));
  ROLLED for (i32 at = most(from, 0); at < to;) {
    u32 word = wordAt(v, at);
    if (at % 4 == 0 && at + 4 <= to) {
      store(address + u32(at), word);
      at += 4;
    } else {
      store(address + u32(at), u8(word >> 8 * (at & 3)));
      at++;
    }
  }
}

// The 16 bytes that start `shift` bytes into two adjacent vectors.
DEVICE Vector realigned(const Vector& first, const Vector& second, u32 shift) {
  u32 w[8];
  EACH_WORD (j) w[j] = first.word[j], w[j + 4] = second.word[j];
  UNROLLED for (u32 j = 0; j < 6; j++)
    w[j] = shift & 8 ? w[j + 2] : w[j];
  UNROLLED for (u32 j = 0; j < 5; j++)
    w[j] = shift & 4 ? w[j + 1] : w[j];
  Vector v;
  EACH_WORD (j) v.word[j] = funnelRight(w[j], w[j + 1], 8 * shift);
  return v;
}
