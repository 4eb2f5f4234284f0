// Moves with indices or nulls, and the plain regions beside them. Regions that lie side by side form a band of rows. A
// thread keeps one column of its band, and takes batches of rows: their indices and bits first, and then the values
// that those choose.
#pragma once
#include "convert/program.cuh"
#include "lookup/choice.cuh"

// In bytes, apart from these: a 4-bit source counts half bytes, a one-hot source elements, and a position bits or rows.
// Where there is no program, the entry counts the bytes of a constant.
EXPORTED struct Strides {
  i32 source, target, entry, index, position;
};

EXPORTED struct ColumnDim {
  Divisor extent;
  Strides strides;
};

// One region's part of every row. `more` is the word of its dims, innermost first. They are followed by what it has of
// a Choice, a SpanFit, a Gap and the Pattern of a lookup with no table.
EXPORTED struct BandColumns {
  u32 first, end;
  u64 source, target, indices, position;
  Strides walk;
  i32 entry;
  u32 more, before, after;
  Choosing choosing;
  u8 rank, fromBits, toBytes, indexBytes, gapBits;
  bool isSigned, hasTable, hasBitmap, secondHalf, copies;
};

EXPORTED struct Pattern {
  u64 low, high;

  template <typename Word>
  DEVICE Word at(u32 byte, u32 bits) const {
    return Word((byte & 8 ? high : low) >> 8 * (byte & 7)) & ~Word(0) >> (8 * sizeof(Word) - bits);
  }
};

EXPORTED struct Gap {
  u64 bitmap;
  Pattern fill;
};

// A thread takes `steps` rows that lie 2^shift apart, so that a block's threads cover rows that follow each other.
EXPORTED struct RowBand {
  u32 first, end;
  Directory columns;
  Divisor width;
  u32 rows, steps, shift;
};

EXPORTED struct LookupLaunch {
  Directory bands;
  u64 fault;
  Table table;
};

// Where a thread is.
struct Cursor {
  u64 source, target, indices, position;
  i32 entry;

  DEVICE void advance(const Strides& by, i32 count) {
    source = addProduct(source, count, by.source), target = addProduct(target, count, by.target);
    indices = addProduct(indices, count, by.index), position = addProduct(position, count, by.position);
    entry += count * by.entry;
  }
};

DEVICE u32 nullsOf(u64 bitmap, u64 position, i32 step, i32 count) {
  u32 bytes[LOOKUP_BATCH] = {}, present = 0;
  EACH_ROW(k) loadIfBelow(k, count, u8(), bitmap + (addProduct(position, k, step) >> 3), bytes[k]);
  EACH_ROW(k) present |= (bytes[k] >> (u32(position) + k * step) % 8 & 1) << k;
  return ~present;
}

template <typename Word>
DEVICE void readChosen(u32 bits, u64 source, i32 step, i64 stride, const i64 (&rows)[LOOKUP_BATCH], u32 skipped,
                       Word (&values)[LOOKUP_BATCH]) {
  u64 at[LOOKUP_BATCH];
  EACH_ROW(k) at[k] = addProduct(source, k, step) + rows[k] * stride;
  if (bits == 4) {
    EACH_ROW(k) loadIfBelow(skipped & 1 << k, 1, u8(), at[k] >> 1, values[k]);
    EACH_ROW(k) values[k] = values[k] >> 4 * (at[k] & 1) & 15;
    return;
  }
  bySize<Word>(bits / 8, [&](auto unit) { EACH_ROW(k) loadIfBelow(skipped & 1 << k, 1, unit, at[k], values[k]); });
}

template <typename Word>
DEVICE void moveBatch(const Reader& table, const BandColumns& own, u32 word, const Cursor& at, const Strides& step,
                      i32 count, u64 fault) {
  u32 unused = ~0u << count, absent = own.choosing == BY_NOTHING ? ~0u : 0, skipped = 0;
  bool chooses = own.choosing >= BY_INDEX;
  u32 gapWord = word + (chooses ? sizeof(Choice) / 8 : 0) + (own.choosing == BY_SPAN ? sizeof(SpanFit) / 8 : 0);
  if (own.hasBitmap) absent = nullsOf(table.read<u64>(gapWord), at.position, step.position, count);
  i64 rows[LOOKUP_BATCH] = {};
  Choice choice = {};
  if (chooses) {
    choice = table.read<Choice>(word);
    IndexList list{at.indices, step.index, count, own.indexBytes, own.isSigned};
    if (own.choosing == BY_SPAN) {
      SpanFit fit = table.read<SpanFit>(word + sizeof(Choice) / 8);
      absent = chooseSpans(list, choice, fit, at.position, step.position, unused, fault, rows);
    } else {
      skipped = chooseRows(list, choice, own.choosing == BY_INDEX, unused | absent, fault, rows);
    }
  }
  skipped |= absent | unused;
  Word values[LOOKUP_BATCH] = {};
  auto byteOf = [&](i32 k) { return own.copies ? at.entry + k * step.entry : 0; };
  if (own.hasTable) {
    readChosen(own.fromBits, at.source, step.source, choice.stride, rows, skipped, values);
  } else if (chooses) {
    Pattern one = table.read<Pattern>(gapWord + (own.gapBits ? sizeof(Gap) / 8 : 0));
    EACH_ROW(k) {
      bool hot = own.choosing == BY_SPAN || u64(rows[k]) == addProduct(at.source, k, step.source);
      values[k] = hot ? one.at<Word>(byteOf(k), own.fromBits) : 0;
    }
  }
  // One copy of the interpreter runs the steps before the gaps are filled, and then those after.
  ROLLED for (u32 turn = 0, program = own.before; turn < 2; turn++, program = own.after) {
    runProgram<true>(table, program, values, (step.entry | choice.entryStride) == 0, [&](i32 k) {
      return at.entry + least<i32>(k, count - 1) * step.entry +
             (skipped >> k & 1 ? 0 : i32(rows[k]) * choice.entryStride);
    });
    if (turn == 0 && absent & ~unused) {
      Pattern fill = table.read<Pattern>(gapWord + 1);
      EACH_ROW(k) values[k] = absent >> k & 1 ? fill.at<Word>(byteOf(k), own.gapBits) : values[k];
    }
    if (own.after == NO_PROGRAM) break;
  }
  bySize<Word>(own.toBytes, [&](auto unit) {
    EACH_ROW(k) storeIfBelow(k, count, unit, addProduct(at.target, k, step.target), values[k]);
  });
}

template <typename Word>
DEVICE void lookUp(const LookupLaunch& launch) {
  u32 word;
  RowBand band = Reader(launch.table).find<RowBand>(launch.bands, blockIndex(), word);
  u32 thread = (blockIndex() - band.first) * FEW_THREADS + threadIndex();
  u32 slot = band.width.quotient(thread), column = thread - slot * band.width.value, turn = slot >> band.shift;
  u32 row = ((turn * band.steps - turn) << band.shift) + slot;
  if (row >= band.rows) return;
  Reader table(launch.table, true);
  BandColumns own = table.find<BandColumns>(band.columns, column, word);
  Cursor at{own.fromBits == 4 ? 2 * own.source + own.secondHalf : own.source, own.target, own.indices, own.position,
            own.entry};
  at.advance(own.walk, row);
  word = own.more;
  ROLLED for (u32 rest = column - own.first, dim = 0; dim < own.rank; dim++, word += sizeof(ColumnDim) / 8) {
    ColumnDim next = table.read<ColumnDim>(word);
    u32 above = next.extent.quotient(rest);
    at.advance(next.strides, rest - above * next.extent.value);
    rest = above;
  }
  i32 apart = 1 << band.shift;
  Strides step{own.walk.source * apart, own.walk.target * apart, own.walk.entry * apart, own.walk.index * apart,
               own.walk.position * apart};
  ROLLED for (i32 left = least((band.rows - row + apart - 1) >> band.shift, band.steps); left > 0;
                  left -= LOOKUP_BATCH) {
    moveBatch<Word>(table, own, word, at, step, least<i32>(left, LOOKUP_BATCH), launch.fault);
    at.advance(step, LOOKUP_BATCH);
  }
}
