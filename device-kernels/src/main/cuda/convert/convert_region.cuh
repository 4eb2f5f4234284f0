// A region as rows of items, as ConvertLaunch.java writes it, and the loads and stores of those items.
#pragma once
#include "common/vectors.cuh"

// A thread's item is this many adjacent elements of a row, which move in one access where they are contiguous and
// aligned.
EXPORTED constexpr u32 ITEM_ELEMENTS = 4;

EXPORTED struct ConvertDim {
  i64 sourceStride, targetStride;
  Divisor extent;
  i32 entryStride;
  u32 positionStride;
};

// Strides and steps count bytes, or half bytes on a side with 4-bit elements.
EXPORTED struct ConvertRegion {
  u32 first, end;  // Its tiles.
  u64 source, target;
  u64 fill[2];
  i64 sourceStep, targetStep;
  Divisor itemsPerRow;
  u32 length, items;

  i32 entry, entryStep;
  u32 program;
  u16 rank, sourceHalf;
  u16 fromBits, toBits;  // A fill reads 0 bits, and its items are vectors.
  u16 leadMask, leadShift;

  // The dims follow the record, innermost first.
  DEVICE const ConvertDim& dim(u32 index) const {
    return reinterpret_cast<const ConvertDim*>(this + 1)[index];
  }
};

// Where an item's row starts on both sides and among a scale's entries, and how far along the row the item starts. The
// first item may start before its row. One that has no element starts at or after the row's end.
struct Item {
  u64 source, target;
  i32 entry, position;

  // Elements outside the row repeat the nearest inside, so that they need no branch.
  DEVICE u32 element(u32 lane, i32 length) const {
    return least(most(position + i32(lane), 0), length - 1);
  }
  DEVICE bool isWhole(i32 length) const { return position >= 0 && position + i32(ITEM_ELEMENTS) <= length; }
};

// Locates the items `first`, `first + WARP` and so on. Each dim is read once for all of them.
template <u32 COUNT>
DEVICE void locate(const ConvertRegion& region, u32 first, Item (&items)[COUNT]) {
  u64 source = region.fromBits == 4 ? 2 * region.source + region.sourceHalf : region.source;
  u64 target = region.toBits == 4 ? 2 * region.target : region.target;
  u32 width = region.fromBits ? ITEM_ELEMENTS : VECTOR, last = region.items - 1, rank = region.rank;
  Divisor itemsPerRow = region.itemsPerRow;
  u32 rest[COUNT];
  UNROLLED for (u32 k = 0; k < COUNT; k++) {
    u32 item = least(first + k * WARP, last);
    rest[k] = itemsPerRow.quotient(item);
    items[k] = Item{source, target, region.entry, i32((item - rest[k] * itemsPerRow.value) * width)};
  }
  ROLLED for (u32 d = 0; d < rank; d++) {
    ConvertDim dim = region.dim(d);
    UNROLLED for (u32 k = 0; k < COUNT; k++) {
      u32 outer = dim.extent.quotient(rest[k]), index = rest[k] - outer * dim.extent.value;
      items[k].source += index * dim.sourceStride, items[k].target += index * dim.targetStride;
      items[k].entry += index * dim.entryStride, items[k].position += index * dim.positionStride;
      rest[k] = outer;
    }
  }
  u32 leadMask = region.leadMask, leadShift = region.leadShift;
  UNROLLED for (u32 k = 0; k < COUNT; k++) {
    items[k].position -= (u32(items[k].target) & leadMask) >> leadShift;
    if (first + k * WARP > last) items[k].position = region.length;
  }
}

template <typename Element>
DEVICE bool movesAtOnce(const Item& item, i32 length, bool contiguous, u64 address) {
  return contiguous && item.isWhole(length) &&
         (u32(address) & (least<u32>(ITEM_ELEMENTS * sizeof(Element), VECTOR) - 1)) == 0;
}

// Narrow elements that came in one access are unpacked only after all loads have been issued.
template <typename Element, typename Word, u32 COUNT>
DEVICE void loadItems(const ConvertRegion& region, const Item (&items)[COUNT], Word (&values)[COUNT * ITEM_ELEMENTS]) {
  constexpr u32 BITS = 8 * sizeof(Element);
  i32 length = region.length;
  i64 step = region.sourceStep;
  bool packed[COUNT];
  UNROLLED for (u32 k = 0; k < COUNT; k++) {
    u64 address = items[k].source + i64(items[k].position) * i32(sizeof(Element));
    packed[k] = movesAtOnce<Element>(items[k], length, step == sizeof(Element), address);
    if (!packed[k]) {
      if (items[k].position >= length) continue;
      EACH_WORD (j) values[k * ITEM_ELEMENTS + j] = load<Element>(items[k].source + items[k].element(j, length) * step);
    } else if constexpr (BITS == 8) {
      values[k * ITEM_ELEMENTS] = load<u32>(address);
    } else if constexpr (BITS == 16) {
      u64 both = load<u64>(address);
      values[k * ITEM_ELEMENTS] = u32(both), values[k * ITEM_ELEMENTS + 2] = both >> 32;
    } else if constexpr (BITS == 32) {
      Vector all = load<Vector>(address);
      EACH_WORD (j) values[k * ITEM_ELEMENTS + j] = all.word[j];
    } else {
      Vector halves[] = {load<Vector>(address), load<Vector>(address + VECTOR)};
      EACH_WORD (j)
        values[k * ITEM_ELEMENTS + j] = halves[j / 2].word[j % 2 * 2] | u64(halves[j / 2].word[j % 2 * 2 + 1]) << 32;
    }
  }
  if constexpr (BITS < 32) {
    UNROLLED for (u32 k = 0; k < COUNT; k++) {
      u32 words[] = {u32(values[k * ITEM_ELEMENTS]), u32(values[k * ITEM_ELEMENTS + 2])};
      if (!packed[k]) continue;
      EACH_WORD (j) values[k * ITEM_ELEMENTS + j] = Element(words[j * BITS / 32] >> j * BITS % 32);
    }
  }
}

template <typename Word, u32 COUNT>
DEVICE void loadHalves(const ConvertRegion& region, const Item (&items)[COUNT], Word (&values)[COUNT * ITEM_ELEMENTS]) {
  UNROLLED for (u32 k = 0; k < COUNT; k++) {
    EACH_WORD (j) {
      u64 half = items[k].source + items[k].element(j, region.length) * region.sourceStep;
      values[k * ITEM_ELEMENTS + j] = load<u8>(half / 2) >> 4 * (half % 2) & 15;
    }
  }
}

template <typename Element, typename Word, u32 COUNT>
DEVICE void storeItems(const ConvertRegion& region, const Item (&items)[COUNT],
                       const Word (&values)[COUNT * ITEM_ELEMENTS]) {
  i32 length = region.length;
  i64 step = region.targetStep;
  UNROLLED for (u32 k = 0; k < COUNT; k++) {
    const Word* v = values + k * ITEM_ELEMENTS;
    u64 address = items[k].target + items[k].position * step;
    if (!movesAtOnce<Element>(items[k], length, step == sizeof(Element), address)) {
      EACH_WORD (j) {
        if (u32(items[k].position + j) < u32(length)) store<Element>(address + j * step, v[j]);
      }
    } else if constexpr (sizeof(Element) == 1) {
      store(address, permuteBytes(permuteBytes(v[0], v[1], 0x40), permuteBytes(v[2], v[3], 0x40), 0x5410));
    } else if constexpr (sizeof(Element) == 2) {
      store(address, permuteBytes(v[0], v[1], 0x5410) | u64(permuteBytes(v[2], v[3], 0x5410)) << 32);
    } else if constexpr (sizeof(Element) == 4) {
      store(address, Vector{{u32(v[0]), u32(v[1]), u32(v[2]), u32(v[3])}});
    } else {
      store(address, vectorOf(v[0], v[1]));
      store(address + VECTOR, vectorOf(v[2], v[3]));
    }
  }
}

// Rows of 4-bit results are contiguous, and whole bytes.
template <typename Word, u32 COUNT>
DEVICE void storeHalves(const ConvertRegion& region, const Item (&items)[COUNT],
                        const Word (&values)[COUNT * ITEM_ELEMENTS]) {
  UNROLLED for (u32 k = 0; k < COUNT; k++) {
    UNROLLED for (u32 j = 0; j < ITEM_ELEMENTS; j += 2) {
      u32 position = items[k].position + j;
      if (position < region.length)
        store<u8>((items[k].target + position) / 2,
                  values[k * ITEM_ELEMENTS + j] | values[k * ITEM_ELEMENTS + j + 1] << 4);
    }
  }
}

template <u32 COUNT>
DEVICE void fillItems(const ConvertRegion& region, const Item (&items)[COUNT]) {
  Vector pattern = vectorOf(region.fill[0], region.fill[1]);
  UNROLLED for (u32 k = 0; k < COUNT; k++) {
    i32 position = items[k].position;
    storeRange(items[k].target + position, pattern, -position, region.length - position);
  }
}
