// A sheet is a set of regions that lie side by side in the target, so that together they make rows. Rows that are
// contiguous there form a row group. A thread keeps one position in the group and loops over many groups, with a fixed
// stride on each side. An element of a copy is as wide as its addresses allow, whatever the dtype.
#pragma once
#include "common/vectors.cuh"
#include "convert/program.cuh"

// What a thread moves in an iteration: an aligned word or more of the target, one element, or one element that was
// loaded in a vector along the loop. A transpose passes through tiles.
EXPORTED enum Path : u8 { WORDS, ELEMENTS, VECTORS, TILES };

// Along a row, from row to row in a group, along a thread's loop, and two outer dims. Neighbouring warps go along NEAR.
EXPORTED enum SheetAxis : u8 { COLUMN, ROW, LOOP, NEAR, FAR };
EXPORTED constexpr u32 AXES = 5;

// A fill has this for its last stride, and its pattern in its first 16 bytes.
EXPORTED constexpr u32 FILL_STRIDE = 1u << 31;

// The columns of a row that have one source. Its address is where column 0 would be, and its strides count bytes.
EXPORTED struct Columns {
  u64 source;
  i32 strides[AXES];
  u32 end;

  DEVICE bool fills() const { return u32(strides[FAR]) == FILL_STRIDE; }
  DEVICE Vector pattern() const { return {{u32(source), u32(source >> 32), u32(strides[0]), u32(strides[1])}}; }
};

// In a launch that converts, this follows each Columns.
EXPORTED struct Conversion {
  i32 entry;
  i32 strides[AXES];
  u32 program, fromBytes;
};

// Lengths count elements, and `items` counts the threads that share a row group. With tiles, `items` counts the tiles
// that share one, `groupElements` is a tile's part of it, and `iterations` is the row groups in a tile.
EXPORTED struct Sheet {
  u32 first, end;  // Its warps.
  u64 target;
  Directory columns;
  Divisor rowElements, items, near, loopParts;
  u32 groupElements, lastGroupElements;
  u32 rowGroups, far;
  i32 loopStride, nearStride, farStride;
  u16 iterations, pitch;
  Path path;
  u8 elementBytes;
  bool scattered;
  u8 loopShift;              // A thread takes every 2^loopShift-th row group, so that its words stay aligned.
  u8 loadShift, storeShift;  // Log2 of a tile's threads that read one row, and that write one row group.
};

EXPORTED struct SheetsLaunch {
  Directory sheets;
  u32 warps;
  Table table;
};

// Where a thread's loop starts, or a block's tile.
struct Start {
  u32 item, rowGroup, near, far;

  DEVICE Start(const Sheet& sheet, u32 index) {
    u32 rest = sheet.items.quotient(index), apart = rest >> sheet.loopShift;
    u32 outer = sheet.near.quotient(apart);
    item = index - rest * sheet.items.value, near = apart - outer * sheet.near.value,
    far = sheet.loopParts.quotient(outer);
    rowGroup = (((outer - far * sheet.loopParts.value) * sheet.iterations - apart) << sheet.loopShift) + rest;
  }

  DEVICE u64 target(const Sheet& sheet) const {
    return addProduct(addProduct(addProduct(sheet.target, rowGroup, sheet.loopStride), near, sheet.nearStride), far,
                      sheet.farStride);
  }

  DEVICE u64 offset(u64 base, const i32 (&strides)[AXES], u32 column, u32 row) const {
    u32 indices[] = {column, row, rowGroup, near, far};
    UNROLLED for (u32 axis = 0; axis < AXES; axis++)
      base = addProduct(base, indices[axis], strides[axis]);
    return base;
  }

  // The thread's iterations for this element of a row group. The last group may be too short to have it.
  DEVICE i32 count(const Sheet& sheet, u32 element) const {
    i32 left = sheet.rowGroups - rowGroup - (element >= sheet.lastGroupElements);
    return element < sheet.groupElements ? least<i32>(-(-left >> sheet.loopShift), sheet.iterations) : 0;
  }
};

// Where an element of a row group comes from.
struct Origin {
  u32 row, column, word;
  Columns columns;

  DEVICE Origin(const Reader& table, const Sheet& sheet, u32 element)
      : row(sheet.rowElements.quotient(element)),
        column(element - row * sheet.rowElements.value),
        columns(table.find<Columns>(sheet.columns, column, word)) {}

  // Goes on to the next element of the row group, and says whether that is in other columns.
  DEVICE bool advance(const Reader& table, const Sheet& sheet) {
    if (++column < columns.end) return false;
    bool wraps = column == sheet.rowElements.value;
    row += wraps, column = wraps ? 0 : column, word = wraps ? sheet.columns.first : word + sheet.columns.recordWords;
    if (sheet.columns.owners) columns = table.read<Columns>(word);
    return true;
  }

  template <bool CONVERTS>
  DEVICE Conversion conversion(const Reader& table, const Sheet& sheet) const {
    return CONVERTS ? table.read<Conversion>(word + sizeof(Columns) / 8)
                    : Conversion{0, {}, NO_PROGRAM, sheet.elementBytes};
  }
};

// A batch of elements that lie a fixed step apart in the source.
template <typename Word>
struct Batch {
  static constexpr i32 COUNT = BATCH_BYTES / sizeof(Word);
  Word values[COUNT];

  template <typename Element>
  DEVICE void read(u64 source, i32 step, i32 count) {
    if (count >= COUNT) {
      UNROLLED for (i32 k = 0; k < COUNT; k++)
        values[k] = load<Element>(addProduct(source, k, step));
    } else {
      UNROLLED for (i32 k = 0; k < COUNT; k++)
        loadIfBelow(k, count, Element(), addProduct(source, k, step), values[k]);
    }
  }

  DEVICE void convert(const Reader& table, u32 program, i32 entry, i32 entryStep, i32 count) {
    runProgram<true>(table, program, values, entryStep == 0,
                     [&](i32 k) { return entry + least<i32>(k, opaque(u32(count - 1))) * entryStep; });
  }
};
