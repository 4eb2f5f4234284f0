// A sheet is some regions that lie side by side in the target, so that they make rows. Rows that follow each other
// there make a line. A thread keeps one slot of the line, and walks through many lines, by a fixed step on each side.
#pragma once
#include "common/vectors.cuh"
#include "convert/program.cuh"

// A slot is an aligned word or more of the target, or one element, which may be loaded in vectors along the walk.
// A transpose passes through tiles.
EXPORTED enum Path : u8 { WORDS, ELEMENTS, VECTORS, TILES };

// Along a row, from row to row in a line, along the walk, and two more. Neighbouring warps go along the near one.
EXPORTED enum Axis : u8 { COLUMN, ROW, WALK, NEAR, FAR };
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

// Lengths count units. With tiles, a line is a tile's part of one, `slots` counts those parts, and `steps` is a tile's
// lines.
EXPORTED struct Sheet {
  u32 first, end;  // Its warps.
  u64 target;
  Directory columns;
  Divisor rowUnits, slots, near, stretches;
  u32 lineUnits, lastLineUnits;
  u32 lines, far;
  i32 walkStride, nearStride, farStride;
  u16 steps, pitch;
  Path path;
  u8 unit;
  bool scattered;
  u8 stepShift;              // A thread takes every 2^stepShift-th line, so that its words stay aligned.
  u8 loadShift, storeShift;  // Of the threads that read one row of a tile, and that write one line.
};

EXPORTED struct SheetsLaunch {
  Directory sheets;
  u32 warps;
  Table table;
};

// Where a thread's walk starts, or a block's tile.
struct Start {
  u32 slot, line, near, far;

  DEVICE Start(const Sheet& sheet, u32 index) {
    u32 rest = sheet.slots.quotient(index), apart = rest >> sheet.stepShift;
    u32 outer = sheet.near.quotient(apart);
    slot = index - rest * sheet.slots.value, near = apart - outer * sheet.near.value,
    far = sheet.stretches.quotient(outer);
    line = (((outer - far * sheet.stretches.value) * sheet.steps - apart) << sheet.stepShift) + rest;
  }

  DEVICE u64 target(const Sheet& sheet) const {
    return addProduct(addProduct(addProduct(sheet.target, line, sheet.walkStride), near, sheet.nearStride), far,
                      sheet.farStride);
  }

  DEVICE u64 offset(u64 base, const i32 (&strides)[AXES], u32 column, u32 row) const {
    u32 indices[] = {column, row, line, near, far};
    UNROLLED for (u32 axis = 0; axis < AXES; axis++)
      base = addProduct(base, indices[axis], strides[axis]);
    return base;
  }

  // How many lines of the walk have this unit.
  DEVICE i32 count(const Sheet& sheet, u32 unit) const {
    i32 left = sheet.lines - line - (unit >= sheet.lastLineUnits);
    return unit < sheet.lineUnits ? least<i32>(-(-left >> sheet.stepShift), sheet.steps) : 0;
  }
};

// Where a unit of a line comes from.
struct Origin {
  u32 row, column, word;
  Columns columns;

  DEVICE Origin(const Reader& table, const Sheet& sheet, u32 unit)
      : row(sheet.rowUnits.quotient(unit)),
        column(unit - row * sheet.rowUnits.value),
        columns(table.find<Columns>(sheet.columns, column, word)) {}

  // Goes on to the next unit of the line, and says whether that is in other columns.
  DEVICE bool advance(const Reader& table, const Sheet& sheet) {
    if (++column < columns.end) return false;
    bool wraps = column == sheet.rowUnits.value;
    row += wraps, column = wraps ? 0 : column, word = wraps ? sheet.columns.first : word + sheet.columns.recordWords;
    if (sheet.columns.owners) columns = table.read<Columns>(word);
    return true;
  }

  template <bool CONVERTS>
  DEVICE Conversion conversion(const Reader& table, const Sheet& sheet) const {
    return CONVERTS ? table.read<Conversion>(word + sizeof(Columns) / 8) : Conversion{0, {}, NO_PROGRAM, sheet.unit};
  }
};

// A batch of elements that lie a fixed step apart in the source.
template <typename Word>
struct Batch {
  static constexpr i32 COUNT = BATCH_BYTES / sizeof(Word);
  Word values[COUNT];

  template <typename Unit>
  DEVICE void read(u64 source, i32 step, i32 count) {
    if (count >= COUNT) {
      UNROLLED for (i32 k = 0; k < COUNT; k++)
        values[k] = load<Unit>(addProduct(source, k, step));
    } else {
      UNROLLED for (i32 k = 0; k < COUNT; k++)
        loadIfBelow(k, count, Unit(), addProduct(source, k, step), values[k]);
    }
  }

  DEVICE void convert(const Reader& table, u32 program, i32 entry, i32 entryStep, i32 count) {
    runProgram<true>(table, program, values, entryStep == 0,
                     [&](i32 k) { return entry + least<i32>(k, opaque(u32(count - 1))) * entryStep; });
  }
};
