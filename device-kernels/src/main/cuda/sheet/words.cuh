// Copies and fills that go straight from global to global memory. Every store is an aligned word or more, so units of
// one or two bytes are put together, each from its own source.
#pragma once
#include "sheet/sheet.cuh"

// The lines that a thread loads before it stores any, for slots of a word.
EXPORTED constexpr u32 WORD_BATCH = 8;

// The word at an end of a line, of which only some units belong to it. `counts` has a byte for each.
template <typename Unit, i32 BATCH>
DEVICE void storeUnits(u64 target, i32 step, i32 done, u32 counts, const u32 (&words)[BATCH]) {
  ROLLED for (u32 j = 0; counts; j++, counts >>= 8) {
    if (u8(counts) == 0) continue;
    UNROLLED for (i32 k = 0; k < BATCH; k++) {
      storeIfBelow(done + k, u8(counts), Unit(), addProduct(target + j * sizeof(Unit), done + k, step),
                   words[k] >> 8 * sizeof(Unit) * j);
    }
  }
}

template <typename Unit>
DEVICE void packWords(const Reader& table, const Sheet& sheet, const Start& start) {
  constexpr i32 UNITS = 4 / sizeof(Unit), BATCH = WORD_BATCH;
  u64 target = start.target(sheet);
  i32 first = start.slot * UNITS - u32(target) % 4 / sizeof(Unit), targetStep = sheet.walkStride << sheet.stepShift;
  target = addProduct(target, first, sizeof(Unit));
  u64 sources[UNITS];
  i32 steps[UNITS], loads[UNITS], longest = 0, shortest = 0xFF;
  u32 counts = 0, fill = 0;
  Origin origin(table, sheet, most(first, 0));
  u64 source = start.offset(origin.columns.source, origin.columns.strides, origin.column, origin.row);
  UNROLLED for (i32 j = 0; j < UNITS; j++) {
    if (j > 0 && first + j > 0) {
      source += origin.columns.strides[COLUMN];
      if (origin.advance(table, sheet))
        source = start.offset(origin.columns.source, origin.columns.strides, origin.column, origin.row);
    }
    i32 count = most(start.count(sheet, first + j), 0);
    bool fills = origin.columns.fills();
    sources[j] = source, steps[j] = origin.columns.strides[WALK] << sheet.stepShift, loads[j] = fills ? 0 : count;
    counts |= count << 8 * j, fill |= fills ? u32(Unit(origin.columns.source)) << 8 * sizeof(Unit) * j : 0;
    longest = most(longest, count), shortest = least(shortest, count);
  }
  ROLLED for (i32 done = 0; done < longest; done += BATCH) {
    u32 units[BATCH][UNITS], words[BATCH];
    UNROLLED for (i32 k = 0; k < BATCH; k++) {
      UNROLLED for (i32 j = 0; j < UNITS; j++) {
        units[k][j] = fill >> 8 * sizeof(Unit) * j;
        loadIfBelow(done + k, loads[j], Unit(), addProduct(sources[j], done + k, steps[j]), units[k][j]);
      }
    }
    UNROLLED for (i32 k = 0; k < BATCH; k++) {
      if constexpr (UNITS == 4) UNROLLED
        for (i32 j = 0; j < 2; j++) units[k][j] = permuteBytes(units[k][2 * j], units[k][2 * j + 1], 0x40);
      words[k] = permuteBytes(units[k][0], units[k][1], 0x5410);
    }
    if (shortest < longest) {
      storeUnits<Unit>(target, targetStep, done, counts, words);
    } else {
      UNROLLED for (i32 k = 0; k < BATCH; k++)
        storeIfBelow(done + k, longest, u32(), addProduct(target, done + k, targetStep), words[k]);
    }
  }
}

template <typename Unit>
DEVICE void copyUnits(const Reader& table, const Sheet& sheet, const Start& start) {
  constexpr i32 BATCH = sizeof(Unit) == VECTOR ? SLOTS : WORD_BATCH;
  Origin origin(table, sheet, start.slot);
  const Columns& columns = origin.columns;
  u64 source = start.offset(columns.source, columns.strides, origin.column, origin.row);
  u64 target = addProduct(start.target(sheet), start.slot, sizeof(Unit));
  i32 count = start.count(sheet, start.slot), loads = columns.fills() ? 0 : count;
  Unit units[BATCH];
  UNROLLED for (i32 k = 0; k < BATCH; k++) {
    if constexpr (sizeof(Unit) == VECTOR)
      units[k] = columns.pattern();
    else
      units[k] = columns.source;
  }
  ROLLED for (i32 done = 0; done < count; done += BATCH) {
    UNROLLED for (i32 k = 0; k < BATCH; k++)
      loadIfBelow(done + k, loads, Unit(), addProduct(source, done + k, columns.strides[WALK]), units[k]);
    UNROLLED for (i32 k = 0; k < BATCH; k++)
      storeIfBelow(done + k, count, Unit(), addProduct(target, done + k, sheet.walkStride), units[k]);
  }
}

DEVICE void moveWords(const Reader& table, const Sheet& sheet, const Start& start) {
  if (sheet.unit >= 8)
    return sheet.unit == 8 ? copyUnits<u64>(table, sheet, start) : copyUnits<Vector>(table, sheet, start);
  if (sheet.unit == 4) return copyUnits<u32>(table, sheet, start);
  sheet.unit == 2 ? packWords<u16>(table, sheet, start) : packWords<u8>(table, sheet, start);
}
