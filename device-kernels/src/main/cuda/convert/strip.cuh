// A region as rows of slots, as ConvertLaunch.java writes it, and the loads and stores of those slots.
#pragma once
#include "common/vectors.cuh"

// A slot is this many adjacent elements of a row, which move in one access where they are contiguous and aligned.
EXPORTED constexpr u32 LANES = 4;

EXPORTED struct StripDim {
  i64 sourceStride, targetStride;
  Divisor extent;
  i32 entryStride;
  u32 positionStride;
};

// Strides and steps count bytes, or half bytes on a side with 4-bit elements.
EXPORTED struct Strip {
  u32 first, end;  // Its chunks.
  u64 source, target;
  u64 fill[2];
  i64 sourceStep, targetStep;
  Divisor slotsPerRow;
  u32 length, slots;

  i32 entry, entryStep;
  u32 program;
  u16 rank, sourceHalf;
  u16 fromBits, toBits;  // A fill reads 0 bits, and its slots are vectors.
  u16 leadMask, leadShift;

  // The dims follow the record, innermost first.
  DEVICE const StripDim& dim(u32 index) const {
    return reinterpret_cast<const StripDim*>(this + 1)[index];
  }
};

// Where a slot's row starts on both sides and among a scale's entries, and how far along the row the slot starts. The
// first slot may start before its row. One that has no element starts at or after the row's end.
struct Slot {
  u64 source, target;
  i32 entry, position;

  // Elements outside the row repeat the nearest inside, so that they need no branch.
  DEVICE u32 element(u32 lane, i32 length) const {
    return least(most(position + i32(lane), 0), length - 1);
  }
  DEVICE bool isWhole(i32 length) const { return position >= 0 && position + i32(LANES) <= length; }
};

// Places the slots `first`, `first + WARP` and so on. They share each read of the dims.
template <u32 COUNT>
DEVICE void locate(const Strip& strip, u32 first, Slot (&slots)[COUNT]) {
  u64 source = strip.fromBits == 4 ? 2 * strip.source + strip.sourceHalf : strip.source;
  u64 target = strip.toBits == 4 ? 2 * strip.target : strip.target;
  u32 width = strip.fromBits ? LANES : VECTOR, last = strip.slots - 1, rank = strip.rank;
  Divisor slotsPerRow = strip.slotsPerRow;
  u32 rest[COUNT];
  UNROLLED for (u32 k = 0; k < COUNT; k++) {
    u32 slot = least(first + k * WARP, last);
    rest[k] = slotsPerRow.quotient(slot);
    slots[k] = Slot{source, target, strip.entry, i32((slot - rest[k] * slotsPerRow.value) * width)};
  }
  ROLLED for (u32 d = 0; d < rank; d++) {
    StripDim dim = strip.dim(d);
    UNROLLED for (u32 k = 0; k < COUNT; k++) {
      u32 outer = dim.extent.quotient(rest[k]), index = rest[k] - outer * dim.extent.value;
      slots[k].source += index * dim.sourceStride, slots[k].target += index * dim.targetStride;
      slots[k].entry += index * dim.entryStride, slots[k].position += index * dim.positionStride;
      rest[k] = outer;
    }
  }
  u32 leadMask = strip.leadMask, leadShift = strip.leadShift;
  UNROLLED for (u32 k = 0; k < COUNT; k++) {
    slots[k].position -= (u32(slots[k].target) & leadMask) >> leadShift;
    if (first + k * WARP > last) slots[k].position = strip.length;
  }
}

template <typename Unit>
DEVICE bool movesAtOnce(const Slot& slot, i32 length, bool contiguous, u64 address) {
  return contiguous && slot.isWhole(length) && (u32(address) & (least<u32>(LANES * sizeof(Unit), VECTOR) - 1)) == 0;
}

// Narrow elements that came in one access are unpacked only after all loads have been issued.
template <typename Unit, typename Word, u32 COUNT>
DEVICE void loadSlots(const Strip& strip, const Slot (&slots)[COUNT], Word (&values)[COUNT * LANES]) {
  constexpr u32 BITS = 8 * sizeof(Unit);
  i32 length = strip.length;
  i64 step = strip.sourceStep;
  bool packed[COUNT];
  UNROLLED for (u32 k = 0; k < COUNT; k++) {
    u64 address = slots[k].source + i64(slots[k].position) * i32(sizeof(Unit));
    packed[k] = movesAtOnce<Unit>(slots[k], length, step == sizeof(Unit), address);
    if (!packed[k]) {
      if (slots[k].position >= length) continue;
      EACH_WORD (j) values[k * LANES + j] = load<Unit>(slots[k].source + slots[k].element(j, length) * step);
    } else if constexpr (BITS == 8) {
      values[k * LANES] = load<u32>(address);
    } else if constexpr (BITS == 16) {
      u64 both = load<u64>(address);
      values[k * LANES] = u32(both), values[k * LANES + 2] = both >> 32;
    } else if constexpr (BITS == 32) {
      Vector all = load<Vector>(address);
      EACH_WORD (j) values[k * LANES + j] = all.word[j];
    } else {
      Vector halves[] = {load<Vector>(address), load<Vector>(address + VECTOR)};
      EACH_WORD (j)
        values[k * LANES + j] = halves[j / 2].word[j % 2 * 2] | u64(halves[j / 2].word[j % 2 * 2 + 1]) << 32;
    }
  }
  if constexpr (BITS < 32) {
    UNROLLED for (u32 k = 0; k < COUNT; k++) {
      u32 words[] = {u32(values[k * LANES]), u32(values[k * LANES + 2])};
      if (!packed[k]) continue;
      EACH_WORD (j) values[k * LANES + j] = Unit(words[j * BITS / 32] >> j * BITS % 32);
    }
  }
}

template <typename Word, u32 COUNT>
DEVICE void loadHalves(const Strip& strip, const Slot (&slots)[COUNT], Word (&values)[COUNT * LANES]) {
  UNROLLED for (u32 k = 0; k < COUNT; k++) {
    EACH_WORD (j) {
      u64 half = slots[k].source + slots[k].element(j, strip.length) * strip.sourceStep;
      values[k * LANES + j] = load<u8>(half / 2) >> 4 * (half % 2) & 15;
    }
  }
}

template <typename Unit, typename Word, u32 COUNT>
DEVICE void storeSlots(const Strip& strip, const Slot (&slots)[COUNT], const Word (&values)[COUNT * LANES]) {
  i32 length = strip.length;
  i64 step = strip.targetStep;
  UNROLLED for (u32 k = 0; k < COUNT; k++) {
    const Word* v = values + k * LANES;
    u64 address = slots[k].target + slots[k].position * step;
    if (!movesAtOnce<Unit>(slots[k], length, step == sizeof(Unit), address)) {
      EACH_WORD (j) {
        if (u32(slots[k].position + j) < u32(length)) store<Unit>(address + j * step, v[j]);
      }
    } else if constexpr (sizeof(Unit) == 1) {
      store(address, permuteBytes(permuteBytes(v[0], v[1], 0x40), permuteBytes(v[2], v[3], 0x40), 0x5410));
    } else if constexpr (sizeof(Unit) == 2) {
      store(address, permuteBytes(v[0], v[1], 0x5410) | u64(permuteBytes(v[2], v[3], 0x5410)) << 32);
    } else if constexpr (sizeof(Unit) == 4) {
      store(address, Vector{{u32(v[0]), u32(v[1]), u32(v[2]), u32(v[3])}});
    } else {
      store(address, vectorOf(v[0], v[1]));
      store(address + VECTOR, vectorOf(v[2], v[3]));
    }
  }
}

// Rows of 4-bit results are contiguous, and whole bytes.
template <typename Word, u32 COUNT>
DEVICE void storeHalves(const Strip& strip, const Slot (&slots)[COUNT], const Word (&values)[COUNT * LANES]) {
  UNROLLED for (u32 k = 0; k < COUNT; k++) {
    UNROLLED for (u32 j = 0; j < LANES; j += 2) {
      u32 position = slots[k].position + j;
      if (position < strip.length)
        store<u8>((slots[k].target + position) / 2, values[k * LANES + j] | values[k * LANES + j + 1] << 4);
    }
  }
}

template <u32 COUNT>
DEVICE void fillSlots(const Strip& strip, const Slot (&slots)[COUNT]) {
  Vector pattern = vectorOf(strip.fill[0], strip.fill[1]);
  UNROLLED for (u32 k = 0; k < COUNT; k++) {
    i32 position = slots[k].position;
    storeRange(slots[k].target + position, pattern, -position, strip.length - position);
  }
}
