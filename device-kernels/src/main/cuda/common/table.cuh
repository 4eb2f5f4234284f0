// A launch's records, and how a thread finds its own.
#pragma once
#include "common/geometry.cuh"

// With this many words, every launch struct fits the 4 KiB of parameters that any driver takes.
EXPORTED constexpr u32 TABLE_WORDS = 499;

// The records are in the parameters while they fit, and else in device memory.
EXPORTED struct Table {
  const u64* external;
  u64 internal[TABLE_WORDS];

  DEVICE const u64* words() const { return external ? external : internal; }
};

// Finds the record that owns a number, such as a warp's or a tile's. Each owns the numbers up to its `end`. For every
// 2^shift numbers, `owners` holds the word of the first one's record, so a search takes a step or two.
EXPORTED struct Directory {
  u32 first, recordWords;
  u32 owners, shift;  // A lone record has no owners.
};

// Parameters come fastest through the constant cache, but that serves one address at a time. Lanes that want many
// records read `scattered`, through the L1 cache.
struct Reader {
  const Table& table;
  bool cached;

  DEVICE explicit Reader(const Table& all, bool scattered = false) : table(all), cached(scattered || all.external) {}

  template <typename T>
  DEVICE T read(u32 word) const {
    constexpr u32 COUNT = (sizeof(T) + 7) / 8;
    union {
      Halves words[COUNT];
      T value;
    } both;
    if (cached) {
      const Halves* from = reinterpret_cast<const Halves*>(table.words() + word);
      UNROLLED for (u32 i = 0; i < COUNT; i++)
        both.words[i] = loadAnywhere(from + i);
    } else {
      const Halves* from = reinterpret_cast<const Halves*>(table.internal + word);
      UNROLLED for (u32 i = 0; i < COUNT; i++)
        both.words[i] = from[i];
    }
    return both.value;
  }

  // Gives the record that owns a number, and sets the word at which it starts.
  template <typename Record>
  DEVICE Record find(const Directory& directory, u32 number, u32& word) const {
    word = directory.first;
    if (directory.owners) {
      u32 entry = number >> directory.shift;
      Halves owners = read<Halves>(directory.owners + entry / 2);
      word = entry % 2 ? owners.high : owners.low;
    }
    ROLLED for (;; word += directory.recordWords) {
      Record record = read<Record>(word);
      if (number < record.end) return record;
    }
  }
};
