// Copies and fills that go straight from global to global memory. Every store is an aligned word or more, so elements
// of one or two bytes are put together, each from its own source.
#pragma once
#include "sheet/sheet.cuh"

// The row groups that a thread loads before it stores any, when its item is a word.
EXPORTED constexpr u32 WORD_BATCH = 8;

// Stores the word at an end of a row group, where only some of its elements belong to the group. `counts` has a byte
// for each element, with its count of iterations.
template <typename Element, i32 BATCH>
DEVICE void storeElements(u64 target, i32 step, i32 done, u32 counts, const u32 (&words)[BATCH]) {
  ROLLED for (u32 j = 0; counts; j++, counts >>= 8) {
    if (u8(counts) == 0) continue;
    UNROLLED for (i32 k = 0; k < BATCH; k++) {
      storeIfBelow(done + k, u8(counts), Element(), addProduct(target + j * sizeof(Element), done + k, step),
                   words[k] >> 8 * sizeof(Element) * j);
    }
  }
}

template <typename Element>
DEVICE void packWords(const Reader& table, const Sheet& sheet, const Start& start) {
  constexpr i32 PER_WORD = 4 / sizeof(Element), BATCH = WORD_BATCH;
  u64 target = start.target(sheet);
  i32 first = start.item * PER_WORD - u32(target) % 4 / sizeof(Element),
      targetStep = sheet.loopStride << sheet.loopShift;
  target = addProduct(target, first, sizeof(Element));
  u64 sources[PER_WORD];
  i32 strides[PER_WORD], loads[PER_WORD], longest = 0, shortest = 0xFF;
  u32 counts = 0, fill = 0;
  Origin origin(table, sheet, most(first, 0));
  u64 source = start.offset(origin.columns.source, origin.columns.strides, origin.column, origin.row);
  UNROLLED for (i32 j = 0; j < PER_WORD; j++) {
    if (j > 0 && first + j > 0) {
      source += origin.columns.strides[COLUMN];
      if (origin.advance(table, sheet))
        source = start.offset(origin.columns.source, origin.columns.strides, origin.column, origin.row);
    }
    i32 count = most(start.count(sheet, first + j), 0);
    bool fills = origin.columns.fills();
    sources[j] = source, strides[j] = origin.columns.strides[LOOP] << sheet.loopShift, loads[j] = fills ? 0 : count;
    counts |= count << 8 * j, fill |= fills ? u32(Element(origin.columns.source)) << 8 * sizeof(Element) * j : 0;
    longest = most(longest, count), shortest = least(shortest, count);
  }
  ROLLED for (i32 done = 0; done < longest; done += BATCH) {
    u32 elements[BATCH][PER_WORD], words[BATCH];
    UNROLLED for (i32 k = 0; k < BATCH; k++) {
      UNROLLED for (i32 j = 0; j < PER_WORD; j++) {
        elements[k][j] = fill >> 8 * sizeof(Element) * j;
        loadIfBelow(done + k, loads[j], Element(), addProduct(sources[j], done + k, strides[j]), elements[k][j]);
      }
    }
    UNROLLED for (i32 k = 0; k < BATCH; k++) {
      if constexpr (PER_WORD == 4) UNROLLED
        for (i32 j = 0; j < 2; j++) elements[k][j] = permuteBytes(elements[k][2 * j], elements[k][2 * j + 1], 0x40);
      words[k] = permuteBytes(elements[k][0], elements[k][1], 0x5410);
    }
    if (shortest < longest) {
      storeElements<Element>(target, targetStep, done, counts, words);
    } else {
      UNROLLED for (i32 k = 0; k < BATCH; k++)
        storeIfBelow(done + k, longest, u32(), addProduct(target, done + k, targetStep), words[k]);
    }
  }
}

template <typename Element>
DEVICE void copyElements(const Reader& table, const Sheet& sheet, const Start& start) {
  constexpr i32 BATCH = sizeof(Element) == VECTOR ? ITEMS_PER_THREAD : WORD_BATCH;
  Origin origin(table, sheet, start.item);
  const Columns& columns = origin.columns;
  u64 source = start.offset(columns.source, columns.strides, origin.column, origin.row);
  u64 target = addProduct(start.target(sheet), start.item, sizeof(Element));
  i32 count = start.count(sheet, start.item), loads = columns.fills() ? 0 : count;
  Element elements[BATCH];
  UNROLLED for (i32 k = 0; k < BATCH; k++) {
    if constexpr (sizeof(Element) == VECTOR)
      elements[k] = columns.pattern();
    else
      elements[k] = columns.source;
  }
  ROLLED for (i32 done = 0; done < count; done += BATCH) {
    UNROLLED for (i32 k = 0; k < BATCH; k++)
      loadIfBelow(done + k, loads, Element(), addProduct(source, done + k, columns.strides[LOOP]), elements[k]);
    UNROLLED for (i32 k = 0; k < BATCH; k++)
      storeIfBelow(done + k, count, Element(), addProduct(target, done + k, sheet.loopStride), elements[k]);
  }
}

DEVICE void moveWords(const Reader& table, const Sheet& sheet, const Start& start) {
  if (sheet.elementBytes >= 8)
    return sheet.elementBytes == 8 ? copyElements<u64>(table, sheet, start) : copyElements<Vector>(table, sheet, start);
  if (sheet.elementBytes == 4) return copyElements<u32>(table, sheet, start);
  sheet.elementBytes == 2 ? packWords<u16>(table, sheet, start) : packWords<u8>(table, sheet, start);
}
