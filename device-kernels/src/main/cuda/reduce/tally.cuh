// What a thread has found in its part of a line, and how the parts of a line are joined.
#pragma once
#include "convert/formats.cuh"

// As Reduce.Kind.
EXPORTED enum ReduceKind : u8 { TO_MEAN, TO_MAX, TO_ARGMAX, TO_FIRST, TO_LAST, TO_NORMALIZE, TO_NUMBER };

// A sum's bits and its count of positions; or the greatest key, and one more than the first position that has it.
struct alignas(16) Tally {
  u64 value, count;

  DEVICE Tally plus(const Tally& other) const {
    return {bitsOf(doubleOf(value) + doubleOf(other.value)), count + other.count};
  }

  DEVICE Tally orBetter(const Tally& other) const {
    bool wins = i64(other.value) > i64(value) || (other.value == value && other.count < count);
    return other.count && (!count || wins) ? other : *this;
  }
};

// An integer that is ordered as the elements are, with both zeros equal and every NaN on top.
DEVICE i32 keyOf(u32 bits, KindCode kind) {
  i32 magnitude = bits & 0x7FFFFFFF;
  return kind != FLOAT ? bits : unlessNan(floatOf(bits), i32(bits) < 0 ? -magnitude : magnitude, 0x7FFFFFFF);
}

DEVICE i64 keyOf(u64 bits, KindCode kind) {
  if (kind != FLOAT) return kind == UNSIGNED ? bits ^ SIGN_BIT : bits;
  u64 magnitude = bits & ~SIGN_BIT;
  return magnitude > INFINITY_BITS ? ~SIGN_BIT : i64(bits) < 0 ? 0 - magnitude : magnitude;
}

// Which part of which of its block's lines a thread has. Adjacent threads read adjacent memory, along the lines or
// across them.
struct Seat {
  u32 part, line, parts, pitch;

  DEVICE Seat(u32 partShift, bool along) : parts(1 << partShift), pitch(along ? 1 : THREADS >> partShift) {
    part = along ? threadIndex() & (parts - 1) : threadIndex() << partShift >> 8;
    line = along ? threadIndex() >> partShift : threadIndex() & (pitch - 1);
    static_assert(THREADS == 1 << 8);
  }

  DEVICE Tally& tallyOf(u32 other) const {
    return shared<Tally>((threadIndex() + (other - part) * pitch) * sizeof(Tally));
  }

  // Joins neighbouring parts in pairs, two levels to a barrier, and gives the whole to the first part, or `toAll`. All
  // threads must call it.
  DEVICE Tally joined(Tally own, bool sums, bool toAll) const {
    auto join = [=](const Tally& first, const Tally& second) {
      return sums ? first.plus(second) : first.orBetter(second);
    };
    if (parts == 1) return own;
    tallyOf(part) = own;
    barrier();
    ROLLED for (u32 apart = 1; apart < parts; apart *= 4) {
      if ((part & (4 * apart - 1)) == 0) {
        own = join(own, tallyOf(part + apart));
        if (2 * apart < parts) own = join(own, join(tallyOf(part + 2 * apart), tallyOf(part + 3 * apart)));
        tallyOf(part) = own;
      }
      barrier();
    }
    if (!toAll) return own;
    own = tallyOf(0);
    barrier();
    return own;
  }

  // The sum of the counts of the parts before this one. All threads must call it.
  DEVICE u64 countBefore(const Tally& own) const {
    tallyOf(part) = own;
    barrier();
    u64 count = 0;
    ROLLED for (u32 other = 0; other < part; other++)
      count += tallyOf(other).count;
    return count;
  }
};
