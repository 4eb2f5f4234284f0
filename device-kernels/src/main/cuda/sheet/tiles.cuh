// A transpose. Lanes read along the LOOP axis, where the source is contiguous, and put each element in its row group of
// a tile in shared memory. A group starts there at its address modulo 4, so it is written out in aligned words.
#pragma once
#include "sheet/sheet.cuh"

struct SheetTile {
  u64 target;
  u32 rowGroups, elements;

  DEVICE u32 place(const Sheet& sheet, u32 rowGroup) const {
    return rowGroup * sheet.pitch + (u32(target) + rowGroup * sheet.loopStride) % 4;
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
  u32 rowGroup = sheet.rowElements.quotient(lane), column = lane - rowGroup * sheet.rowElements.value;
  if (rowGroup >= tile.rowGroups) return;
  u32 place =
      sharedAddress(tile.place(sheet, rowGroup) + (row * sheet.rowElements.value + column) * sheet.elementBytes);
  u32 placeStep = together * sheet.rowElements.value * sheet.elementBytes;
  i32 left = (sheet.rowElements.quotient(tile.elements) - row + together - 1) << sheet.loadShift >> 7;
  static_assert(FEW_THREADS == 1 << 7);
  row += start.item * sheet.rowElements.quotient(sheet.groupElements);
  u64 source = addProduct(start.offset(columns.source, columns.strides, column, row), rowGroup, columns.strides[LOOP]);
  i32 entry = start.offset(conversion.entry + rowGroup * conversion.strides[LOOP], conversion.strides, column, row);
  i32 step = together * columns.strides[ROW], entryStep = together * conversion.strides[ROW];
  ROLLED for (; left > 0; left -= COUNT, source = addProduct(source, COUNT, step), entry += COUNT * entryStep) {
    Batch<Word> batch = {};
    bySize<Word>(conversion.fromBytes,
                 [&](auto element) { batch.template read<decltype(element)>(source, step, left); });
    if (CONVERTS) batch.convert(table, conversion.program, entry, entryStep, left);
    // Each row group has room for whole batches.
    bySize<Word>(sheet.elementBytes, [&](auto element) {
      UNROLLED for (i32 k = 0; k < COUNT; k++, place = opaque(place + placeStep)) {
        writeShared<(sizeof element < 4 ? sizeof element : 4)>(place, batch.values[k]);
        if constexpr (sizeof element == 8) writeShared<4>(place + 4, u64(batch.values[k]) >> 32);
      }
    });
  }
}

// A thread's row groups are a multiple of 4 apart, so they are all aligned alike.
DEVICE void writeTile(const Sheet& sheet, const SheetTile& tile) {
  u32 first = threadIndex() >> sheet.storeShift, lane = threadIndex() - (first << sheet.storeShift),
      together = FEW_THREADS >> sheet.storeShift;
  u32 bytes = tile.elements * sheet.elementBytes, origin = tile.place(sheet, first);
  i32 count = i32(tile.rowGroups - first + together - 1) << sheet.storeShift >> 7;
  ROLLED for (u32 at = (0 - origin) % 4 + 4 * lane; at + 4 <= bytes; at += 4 << sheet.storeShift) {
    u64 target = addProduct(tile.target + at, first, sheet.loopStride);
    u32 place = sharedAddress(origin + at);
    ROLLED for (i32 done = 0; done < count; done += 4) {
      u32 words[4];
      // The tile has room for whole turns of this loop.
      UNROLLED for (i32 k = 0; k < 4; k++, place += together * sheet.pitch)
        words[k] = readShared<4>(place);
      UNROLLED for (i32 k = 0; k < 4; k++)
        storeIfBelow(done + k, count, u32(), addProduct(target, done + k, together * sheet.loopStride), words[k]);
    }
  }
  if ((u32(tile.target) | sheet.loopStride | bytes) % 4 == 0) return;
  // Four lanes take the bytes before a row group's first word, and four those after its last.
  ROLLED for (u32 rowGroup = threadIndex() / 8; rowGroup < tile.rowGroups; rowGroup += FEW_THREADS / 8) {
    u32 place = tile.place(sheet, rowGroup), head = least((0 - place) % 4, bytes);
    u32 at = threadIndex() % 4 + (threadIndex() & 4 ? bytes - (bytes - head) % 4 : 0);
    if (at < (threadIndex() & 4 ? bytes : head))
      store(addProduct(tile.target + at, rowGroup, sheet.loopStride), shared<u8>(place + at));
  }
}

template <typename Word, bool CONVERTS>
DEVICE void moveTile(const Reader& table, const Sheet& sheet, const Start& start) {
  SheetTile tile = {addProduct(start.target(sheet), start.item, sheet.groupElements * sheet.elementBytes),
                    least<u32>(sheet.rowGroups - start.rowGroup, sheet.iterations),
                    start.item + 1 == sheet.items.value ? sheet.lastGroupElements : sheet.groupElements};
  fillTile<Word, CONVERTS>(table, sheet, start, tile);
  barrier();
  writeTile(sheet, tile);
}
