// Moves with indices or nulls, and the plain regions beside them. Regions of one kind that lie side by side form a band
// of rows. A thread keeps one column of its band, and takes batches of rows: their indices and bits first, and then the
// values that those choose.
#pragma once
#include "convert/program.cuh"
#include "lookup/choice.cuh"

// Strides count bytes, with these exceptions: a 4-bit source counts half bytes, a one-hot source counts elements, and a
// position counts bits or rows. In a region with no steps, `entry` counts the bytes of a constant.
EXPORTED struct Strides {
  i32 source, target, entry, index, position;
};

EXPORTED struct ColumnDim {
  Divisor extent;
  Strides strides;
};

// One region's part of every row. `more` is the word at which its dims start, innermost first. After them come a
// Choice, a SpanFit, a Gap and a Pattern, each only if the region needs it.
EXPORTED struct BandColumns {
  u32 first, end;
  u64 source, target, indices, position;
  Strides rowStrides;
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

// A thread takes `rowsPerThread` rows that lie 2^shift apart, so that neighbouring threads cover consecutive rows. No
// batch is partial: the last threads start early, and write some rows again. If `rowsPerThread` is 1, a thread's batch
// repeats that one row.
EXPORTED struct RowBand {
  u32 first, end;
  Directory columns;
  Divisor width;
  u32 rows, rowsPerThread, shift;
};

// The grid is cut into rounds, and in each a band has the warps from `first` to `end`. That way, bands that share
// sectors write them at about the same time.
EXPORTED struct LookupLaunch {
  Directory bands;
  Divisor roundWarps;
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

DEVICE u32 nullsOf(u64 bitmap, u64 position, i32 step) {
  u32 bytes[LOOKUP_BATCH], present = 0;
  EACH_ROW(k) bytes[k] = load<u8>(bitmap + (addProduct(position, k, step) >> 3));
  EACH_ROW(k) present |= (bytes[k] >> (u32(position) + k * step) % 8 & 1) << k;
  return present ^ ((1 << LOOKUP_BATCH) - 1);
}

DEVICE u64 rowAt(u64 first, i32 row, i32 stride) { return addProduct(first, row, stride); }
DEVICE u64 rowAt(u64 first, i64 row, i64 stride) { return first + row * stride; }

template <typename Word, typename Row>
DEVICE void readChosen(u32 bits, u64 source, i32 step, Row stride, const Row (&rows)[LOOKUP_BATCH],
                       Word (&values)[LOOKUP_BATCH]) {
  u64 at[LOOKUP_BATCH];
  EACH_ROW(k) at[k] = rowAt(addProduct(source, k, step), rows[k], stride);
  if (bits == 4) {
    EACH_ROW(k) values[k] = load<u8>(at[k] >> 1) >> 4 * (at[k] & 1) & 15;
  } else {
    bySize<Word>(bits / 8, [&](auto element) { EACH_ROW(k) values[k] = load<decltype(element)>(at[k]); });
  }
}

template <typename Word, typename Row>
DEVICE void moveBatch(const Reader& table, const BandColumns& own, u32 word, const Cursor& at, const Strides& step,
                      u64 fault) {
  u32 absent = own.choosing == BY_NOTHING ? ~0u : 0, byte = own.copies ? at.entry : 0;
  bool chooses = own.choosing >= BY_INDEX;
  u32 gapWord = word + (chooses ? sizeof(Choice) / 8 : 0) + (own.choosing == BY_SPAN ? sizeof(SpanFit) / 8 : 0);
  if (own.hasBitmap) absent = nullsOf(table.read<u64>(gapWord), at.position, step.position);
  Row rows[LOOKUP_BATCH] = {};
  Choice choice = {};
  if (chooses) {
    choice = table.read<Choice>(word);
    IndexList list{at.indices, step.index, own.indexBytes, own.isSigned};
    if (own.choosing == BY_SPAN) {
      absent = chooseSpans<Row>(list, choice, table.read<SpanFit>(word + sizeof(Choice) / 8), at.position,
                                step.position, own.hasTable, fault, rows);
    } else {
      chooseRows(list, choice, own.choosing == BY_INDEX, absent, fault, rows);
    }
  }
  Word values[LOOKUP_BATCH];
  if (own.hasTable) {
    readChosen<Word, Row>(own.fromBits, at.source, step.source, choice.stride, rows, values);
  } else {
    Word one =
        chooses ? table.read<Pattern>(gapWord + (own.gapBits ? sizeof(Gap) / 8 : 0)).at<Word>(byte, own.fromBits) : 0;
    EACH_ROW(k) values[k] = own.choosing != BY_ONE_HOT || i32(rows[k]) == i32(at.source) + k * step.source ? one : 0;
  }
  // One copy of the interpreter runs the steps before the gaps are filled, and then those after.
  ROLLED for (u32 turn = 0, program = own.before;; turn++, program = own.after) {
    runProgram<true>(table, program, values, (step.entry | choice.entryStride) == 0,
                     [&](i32 k) { return at.entry + k * step.entry + i32(rows[k]) * choice.entryStride; });
    if (turn == 0 && absent) {
      Word fill = table.read<Pattern>(gapWord + 1).at<Word>(byte, own.gapBits);
      EACH_ROW(k) values[k] = absent & 1 << k ? fill : values[k];
    }
    if (turn || own.after == NO_PROGRAM) break;
  }
  bySize<Word>(own.toBytes, [&](auto element) {
    EACH_ROW(k) store<decltype(element)>(addProduct(at.target, k, step.target), values[k]);
  });
}

template <typename Word, typename Row>
DEVICE void lookUp(const LookupLaunch& launch) {
  u32 warp = blockIndex() * (FEW_THREADS / WARP) + threadIndex() / WARP, round = launch.roundWarps.quotient(warp), word;
  warp -= round * launch.roundWarps.value;
  RowBand band = Reader(launch.table).find<RowBand>(launch.bands, warp, word);
  u32 thread = (round * (band.end - band.first) + warp - band.first) * WARP + laneIndex();
  u32 rowIndex = band.width.quotient(thread), column = thread - rowIndex * band.width.value,
      turn = rowIndex >> band.shift;
  u32 height = band.rowsPerThread << band.shift;
  if (u64(turn) * height >= band.rows) return;
  Reader table(launch.table, true);
  BandColumns own = table.find<BandColumns>(band.columns, column, word);
  Cursor at{own.fromBits == 4 ? 2 * own.source + own.secondHalf : own.source, own.target, own.indices, own.position,
            own.entry};
  at.advance(own.rowStrides, least(turn * height, band.rows - height) + rowIndex - (turn << band.shift));
  word = own.more;
  ROLLED for (u32 rest = column - own.first, dim = 0; dim < own.rank; dim++, word += sizeof(ColumnDim) / 8) {
    ColumnDim next = table.read<ColumnDim>(word);
    u32 above = next.extent.quotient(rest);
    at.advance(next.strides, rest - above * next.extent.value);
    rest = above;
  }
  i32 apart = band.rowsPerThread == 1 ? 0 : 1 << band.shift;
  Strides step{own.rowStrides.source * apart, own.rowStrides.target * apart, own.rowStrides.entry * apart,
               own.rowStrides.index * apart, own.rowStrides.position * apart};
  ROLLED for (i32 left = band.rowsPerThread; left > 0; left -= LOOKUP_BATCH) {
    moveBatch<Word, Row>(table, own, word, at, step, launch.fault);
    at.advance(step, i32(LOOKUP_BATCH));
  }
}
