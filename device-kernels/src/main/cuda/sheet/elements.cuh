// Straight from global to global memory, an element a lane. Each lane runs the program of its own columns.
#pragma once
#include "sheet/sheet.cuh"

// A whole batch that is contiguous and aligned.
template <typename Unit, typename Word>
DEVICE void readVectors(u64 source, Batch<Word>& batch) {
  constexpr u32 BYTES = Batch<Word>::COUNT * sizeof(Unit), PARTS = (BYTES + VECTOR - 1) / VECTOR;
  Vector parts[PARTS];
  UNROLLED for (u32 i = 0; i < PARTS; i++)
    parts[i] = BYTES < VECTOR ? vectorOf(load<u64>(source), 0) : load<Vector>(source + i * VECTOR);
  UNROLLED for (u32 at = 0; at < BYTES; at += sizeof(Unit)) {
    const u32* word = parts[at / VECTOR].word + at % VECTOR / 4;
    Word value = Unit(word[0] >> 8 * (at % 4));
    if constexpr (sizeof(Unit) == 8) value |= u64(word[1]) << 32;
    batch.values[at / sizeof(Unit)] = value;
  }
}

template <typename Word, bool CONVERTS>
DEVICE void moveElements(const Reader& table, const Sheet& sheet, const Start& start) {
  constexpr i32 COUNT = Batch<Word>::COUNT;
  Origin origin(table, sheet, start.slot);
  const Columns& columns = origin.columns;
  Conversion conversion = origin.conversion<CONVERTS>(table, sheet);
  u64 source = start.offset(columns.source, columns.strides, origin.column, origin.row);
  u64 target = addProduct(start.target(sheet), start.slot, sheet.unit);
  i32 entry = start.offset(conversion.entry, conversion.strides, origin.column, origin.row),
      step = columns.strides[WALK];
  bool fills = columns.fills();
  Word fill = fills ? columns.source : 0;
  ROLLED for (i32 left = start.count(sheet, start.slot); left > 0; left -= COUNT) {
    Batch<Word> batch;
    map(batch.values, [&](Word) { return fill; });
    if (!fills) {
      bySize<Word>(conversion.fromBytes, [&](auto unit) {
        if (sheet.path == VECTORS && left >= COUNT) return readVectors<decltype(unit)>(source, batch);
        batch.template read<decltype(unit)>(source, step, left);
      });
    }
    if (CONVERTS) batch.convert(table, conversion.program, entry, conversion.strides[WALK], left);
    bySize<Word>(sheet.unit, [&](auto unit) {
      if (left >= COUNT) {
        UNROLLED for (i32 k = 0; k < COUNT; k++)
          store<decltype(unit)>(addProduct(target, k, sheet.walkStride), batch.values[k]);
      } else {
        UNROLLED for (i32 k = 0; k < COUNT; k++)
          storeIfBelow(k, left, unit, addProduct(target, k, sheet.walkStride), batch.values[k]);
      }
    });
    source = addProduct(source, COUNT, step), target = addProduct(target, COUNT, sheet.walkStride),
    entry += COUNT * conversion.strides[WALK];
  }
}
