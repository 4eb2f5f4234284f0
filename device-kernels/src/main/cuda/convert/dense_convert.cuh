// Converts one run, whose two sides are aligned, straight from global to global memory.
#pragma once
#include "common/vectors.cuh"
#include "convert/program.cuh"

// The table has only the program.
EXPORTED struct DenseConvertLaunch {
  u64 source, target, count;
  u32 program;
  u16 fromBytes, toBytes;
  Table table;
};

// A lane moves as many elements at once as make a vector of Words, so that a warp's accesses are adjacent on both
// sides.
template <typename Element, typename Word>
struct Pack {
  static constexpr u32 ELEMENTS = VECTOR / sizeof(Word), BYTES = ELEMENTS * sizeof(Element);
  Vector bits;

  DEVICE void read(u64 address) {
    if constexpr (BYTES == 16) bits = load<Vector>(address);
    if constexpr (BYTES == 8) loadPair(address, bits.word[0], bits.word[1]);
    if constexpr (BYTES == 4) bits.word[0] = load<u32>(address);
    if constexpr (BYTES == 2) bits.word[0] = load<u16>(address);
  }

  DEVICE Word element(u32 i) const {
    if constexpr (sizeof(Element) == 8) return bits.word[2 * i] | u64(bits.word[2 * i + 1]) << 32;
    if constexpr (sizeof(Element) == 4) return bits.word[i];
    return sizeof(Element) == 2 ? permuteBytes(bits.word[i / 2], 0, i % 2 ? 0x4432 : 0x4410)
                                : permuteBytes(bits.word[0], 0, 0x4440 + i);
  }

  DEVICE static void write(u64 address, const Word* v) {
    if constexpr (sizeof(Element) == 8) store(address, vectorOf(v[0], v[1]));
    if constexpr (sizeof(Element) == 4 && ELEMENTS == 4) store(address, Vector{{v[0], v[1], v[2], v[3]}});
    if constexpr (sizeof(Element) == 4 && ELEMENTS == 2) storePair(address, v[0], v[1]);
    if constexpr (sizeof(Element) == 2 && ELEMENTS == 4)
      storePair(address, permuteBytes(v[0], v[1], 0x5410), permuteBytes(v[2], v[3], 0x5410));
    if constexpr (sizeof(Element) == 2 && ELEMENTS == 2) store(address, permuteBytes(v[0], v[1], 0x5410));
    if constexpr (sizeof(Element) == 1 && ELEMENTS == 4)
      store(address, permuteBytes(permuteBytes(v[0], v[1], 0x40), permuteBytes(v[2], v[3], 0x40), 0x5410));
    if constexpr (sizeof(Element) == 1 && ELEMENTS == 2) store<u16>(address, permuteBytes(v[0], v[1], 0x40));
  }
};

// The last block, if it is not full, moves single elements, which are adjacent in adjacent lanes.
template <typename Word>
DEVICE void convertDense(const DenseConvertLaunch& launch) {
  constexpr u32 COUNT = BATCH_BYTES / sizeof(Word), ELEMENTS = COUNT / ITEMS_PER_THREAD;
  u64 first = u64(blockIndex()) * (FEW_THREADS * COUNT);
  u32 count = least<u64>(launch.count - first, FEW_THREADS * COUNT), own = threadIndex();
  bool full = count == FEW_THREADS * COUNT;
  first += full ? own * ELEMENTS : own;
  if (own >= count) return;
  Word values[COUNT] = {};
  bySize<Word>(launch.fromBytes, [&](auto element) {
    using Element = decltype(element);
    u64 source = opaque(launch.source + first * sizeof(Element));
    if (full) {
      Pack<Element, Word> packs[ITEMS_PER_THREAD];
      EACH_ITEM (k) packs[k].read(source + k * FEW_THREADS * ELEMENTS * sizeof(Element));
      // Unpacking must wait until all loads have been issued.
      EACH_ITEM (k) packs[k].bits.word[0] = opaque(packs[k].bits.word[0]);
  UNROLLED for (u32 i = 0; i < COUNT; i++)
        values[i] = packs[i / ELEMENTS].element(i % ELEMENTS);
    } else {
      UNROLLED for (u32 at = 0; at < FEW_THREADS * COUNT; at += FEW_THREADS)
        loadIfBelow(at, count - own, element, source + at * sizeof(Element), values[at / FEW_THREADS]);
    }
  });
  runProgram<false>(Reader(launch.table), launch.program, values, true, [](u32) { return 0; });
  bySize<Word>(launch.toBytes, [&](auto element) {
    using Element = decltype(element);
    u64 target = opaque(launch.target + first * sizeof(Element));
    if (full) {
      EACH_ITEM (k)
        Pack<Element, Word>::write(target + k * FEW_THREADS * ELEMENTS * sizeof(Element), values + k * ELEMENTS);
    } else {
      UNROLLED for (u32 at = 0; at < FEW_THREADS * COUNT; at += FEW_THREADS)
        storeIfBelow(at, count - own, element, target + at * sizeof(Element), values[at / FEW_THREADS]);
    }
  });
}
