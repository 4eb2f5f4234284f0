// A transpose. Lanes read along the walk, where the source is contiguous, and put each element in its line of a tile in
// shared memory. A line starts there at its address modulo 4, so it is written out in aligned words.
#pragma once
#include "sheet/sheet.cuh"

struct SheetTile {
  u64 target;
  u32 lines, units;

  DEVICE u32 place(const Sheet& sheet, u32 line) const {
    return line * sheet.pitch + (u32(target) + line * sheet.walkStride) % 4;
  }
};

template <typename Word, bool CONVERTS>
DEVICE void fillTile(const Reader& table, const Sheet& sheet, const Start& start, const SheetTile& tile) {
  constexpr i32 COUNT = Batch<Word>::COUNT;
  Origin origin(table, sheet, 0);
  const Columns& columns = origin.columns;
  Conversion conversion = origin.conversion<CONVERTS>(table, sheet);
  u32 row = threadIndex() >> sheet.loadShift, lane = threadIndex() - (row << sheet.loadShift),
      together = FEW_THREADS >> sheet.loadShift;
  u32 line = sheet.rowUnits.quotient(lane), column = lane - line * sheet.rowUnits.value;
  if (line >= tile.lines) return;
  u32 place = sharedAddress(tile.place(sheet, line) + (row * sheet.rowUnits.value + column) * sheet.unit);
  u32 placeStep = together * sheet.rowUnits.value * sheet.unit;
  i32 left = (sheet.rowUnits.quotient(tile.units) - row + together - 1) << sheet.loadShift >> 7;
  static_assert(FEW_THREADS == 1 << 7);
  row += start.slot * sheet.rowUnits.quotient(sheet.lineUnits);
  u64 source = addProduct(start.offset(columns.source, columns.strides, column, row), line, columns.strides[WALK]);
  i32 entry = start.offset(conversion.entry + line * conversion.strides[WALK], conversion.strides, column, row);
  i32 step = together * columns.strides[ROW], entryStep = together * conversion.strides[ROW];
  ROLLED for (; left > 0; left -= COUNT, source = addProduct(source, COUNT, step), entry += COUNT * entryStep) {
    Batch<Word> batch = {};
    bySize<Word>(conversion.fromBytes, [&](auto unit) { batch.template read<decltype(unit)>(source, step, left); });
    if (CONVERTS) batch.convert(table, conversion.program, entry, entryStep, left);
    // A line has room for whole batches.
    bySize<Word>(sheet.unit, [&](auto unit) {
      UNROLLED for (i32 k = 0; k < COUNT; k++, place = opaque(place + placeStep)) {
        writeShared<(sizeof unit < 4 ? sizeof unit : 4)>(place, batch.values[k]);
        if constexpr (sizeof unit == 8) writeShared<4>(place + 4, u64(batch.values[k]) >> 32);
      }
    });
  }
}

// A thread's lines are a multiple of 4 apart, so they are all aligned alike.
DEVICE void writeTile(const Sheet& sheet, const SheetTile& tile) {
  u32 first = threadIndex() >> sheet.storeShift, lane = threadIndex() - (first << sheet.storeShift),
      together = FEW_THREADS >> sheet.storeShift;
  u32 bytes = tile.units * sheet.unit, origin = tile.place(sheet, first);
  i32 count = i32(tile.lines - first + together - 1) << sheet.storeShift >> 7;
  ROLLED for (u32 at = (0 - origin) % 4 + 4 * lane; at + 4 <= bytes; at += 4 << sheet.storeShift) {
    u64 target = addProduct(tile.target + at, first, sheet.walkStride);
    u32 place = sharedAddress(origin + at);
    ROLLED for (i32 done = 0; done < count; done += 4) {
      u32 words[4];
      // The tile has room for whole turns of this loop.
      UNROLLED for (i32 k = 0; k < 4; k++, place += together * sheet.pitch)
        words[k] = readShared<4>(place);
      UNROLLED for (i32 k = 0; k < 4; k++)
        storeIfBelow(done + k, count, u32(), addProduct(target, done + k, together * sheet.walkStride), words[k]);
    }
  }
  if ((u32(tile.target) | sheet.walkStride | bytes) % 4 == 0) return;
  // Four lanes take the bytes before a line's first word, and four those after its last.
  ROLLED for (u32 line = threadIndex() / 8; line < tile.lines; line += FEW_THREADS / 8) {
    u32 place = tile.place(sheet, line), head = least((0 - place) % 4, bytes);
    u32 at = threadIndex() % 4 + (threadIndex() & 4 ? bytes - (bytes - head) % 4 : 0);
    if (at < (threadIndex() & 4 ? bytes : head))
      store(addProduct(tile.target + at, line, sheet.walkStride), shared<u8>(place + at));
  }
}

template <typename Word, bool CONVERTS>
DEVICE void moveTile(const Reader& table, const Sheet& sheet, const Start& start) {
  SheetTile tile = {addProduct(start.target(sheet), start.slot, sheet.lineUnits * sheet.unit),
                    least<u32>(sheet.lines - start.line, sheet.steps),
                    start.slot + 1 == sheet.slots.value ? sheet.lastLineUnits : sheet.lineUnits};
  fillTile<Word, CONVERTS>(table, sheet, start, tile);
  barrier();
  writeTile(sheet, tile);
}
