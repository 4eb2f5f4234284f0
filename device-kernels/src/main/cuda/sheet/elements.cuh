// Straight from global to global memory, an element a lane. Each lane runs the program of its own columns.
#pragma once
#include "sheet/sheet.cuh"

// A whole batch that is contiguous and aligned.
template <typename Element, typename Word>
DEVICE void readVectors(u64 source, Batch<Word>& batch) {
  constexpr u32 BYTES = Batch<Word>::COUNT * sizeof(Element), PARTS = (BYTES + VECTOR - 1) / VECTOR;
  Vector parts[PARTS];
  UNROLLED for (u32 i = 0; i < PARTS; i++)
    parts[i] = BYTES < VECTOR ? vectorOf(load<u64>(source), 0) : load<Vector>(source + i * VECTOR);
  UNROLLED for (u32 at = 0; at < BYTES; at += sizeof(Element)) {
    const u32* word = parts[at / VECTOR].word + at % VECTOR / 4;
    Word value = Element(word[0] >> 8 * (at % 4));
    if constexpr (sizeof(Element) == 8) value |= u64(word[1]) << 32;
    batch.values[at / sizeof(Element)] = value;
  }
}

template <typename Word, bool CONVERTS>
DEVICE void moveElements(const Reader& table, const Sheet& sheet, const Start& start) {
  constexpr i32 COUNT = Batch<Word>::COUNT;
  Origin origin(table, sheet, start.item);
  const Columns& columns = origin.columns;
  Conversion conversion = origin.conversion<CONVERTS>(table, sheet);
  u64 source = start.offset(columns.source, columns.strides, origin.column, origin.row);
  u64 target = addProduct(start.target(sheet), start.item, sheet.elementBytes);
  i32 entry = start.offset(conversion.entry, conversion.strides, origin.column, origin.row),
      step = columns.strides[LOOP];
  bool fills = columns.fills();
  Word fill = fills ? columns.source : 0;
  ROLLED for (i32 left = start.count(sheet, start.item); left > 0; left -= COUNT) {
    Batch<Word> batch;
    map(batch.values, [&](Word) { return fill; });
    if (!fills) {
      bySize<Word>(conversion.fromBytes, [&](auto element) {
        if (sheet.path == VECTORS && left >= COUNT) return readVectors<decltype(element)>(source, batch);
        batch.template read<decltype(element)>(source, step, left);
      });
    }
    if (CONVERTS) batch.convert(table, conversion.program, entry, conversion.strides[LOOP], left);
    bySize<Word>(sheet.elementBytes, [&](auto element) {
      if (left >= COUNT) {
        UNROLLED for (i32 k = 0; k < COUNT; k++)
          store<decltype(element)>(addProduct(target, k, sheet.loopStride), batch.values[k]);
      } else {
        UNROLLED for (i32 k = 0; k < COUNT; k++)
          storeIfBelow(k, left, element, addProduct(target, k, sheet.loopStride), batch.values[k]);
      }
    });
    source = addProduct(source, COUNT, step), target = addProduct(target, COUNT, sheet.loopStride),
    entry += COUNT * conversion.strides[LOOP];
  }
}
