// A block transposes one tile through shared memory, with 16-byte accesses on both sides at any alignment.
// The piece's dim 0 is contiguous in the target, and dim 1 in the source. A line is a run along dim 1.
#pragma once
#include "piece.cuh"

constexpr u32 TRANSPOSED_TILE = PIECE_BYTES;

// Where a tile's byte lies in shared memory. Permuting each line's words keeps regular strides off one bank.
DEVICE u32 swizzled(u32 offset) {
  return offset ^ (((offset >> 7) ^ (offset >> 12)) & 31) << 2;
}

struct TransposedTile {
  u64 source, target;
  u32 lines, columns, pitch;
};

DEVICE TransposedTile tileOf(const Piece& piece, u32 index) {
  TransposedTile tile = {piece.source, piece.target, 0, 0, 0};
  ROLLED for (u32 d = 0; d < piece.rank; d++) {
    // The two tiled dims count tiles here. Their lengths in elements are in the record's run and slotsPerRun.
    Dim dim = piece.dim(d);
    u32 outer = dim.extent.quotient(index);
    u32 at = (index - outer * dim.extent.value) * (d == 0 ? piece.tileAlongTarget : d == 1 ? piece.tileAlongSource : 1);
    if (d == 0) tile.lines = least<u32>(piece.tileAlongTarget, piece.run - at);
    if (d == 1) tile.columns = least<u32>(piece.tileAlongSource, piece.slotsPerRun.value - at);
    tile.source += at * dim.sourceStride;
    tile.target += at * dim.targetStride;
    index = outer;
  }
  // A line keeps its phase, so aligned vectors land aligned.
  i64 stride = piece.dim(0).sourceStride;
  u32 bytes = tile.columns * piece.unit;
  tile.pitch = opaque(stride == bytes ? bytes : (bytes + 30) / VECTOR * VECTOR + phaseOf(stride));
  return tile;
}

// The most vectors that runs of this length touch.
DEVICE u32 slotsFor(u32 bytes, u64 address, i64 stride) {
  return (bytes + (phaseOf(stride) ? VECTOR - 1 : phaseOf(address)) + VECTOR - 1) / VECTOR;
}

DEVICE void loadLines(const Piece& piece, const TransposedTile& tile) {
  bool oneRun = tile.pitch == tile.columns * piece.unit && tile.pitch == piece.dim(0).sourceStride;
  i64 stride = oneRun ? 0 : piece.dim(0).sourceStride;
  u32 bytes = tile.columns * piece.unit * (oneRun ? tile.lines : 1);
  u32 slotsPerRun = opaque(slotsFor(bytes, tile.source, stride));
  SmallDivisor divisor(slotsPerRun);
  Vector values[SLOTS] = {};
  i32 offsets[SLOTS];
  EACH_SLOT(k) {
    u32 slot = k * THREADS + threadIndex(), line = divisor.quotient(slot);
    u64 start = tile.source + line * stride;
    i32 position = (slot - line * slotsPerRun) * VECTOR - phaseOf(start);
    bool wanted = line < (oneRun ? 1 : tile.lines) && position < i32(bytes);
    offsets[k] = wanted ? i32(phaseOf(tile.source) + line * tile.pitch) + position : -1;
    if (wanted) values[k] = loadWithin(start + position, piece.low, piece.high, {});
  }
  EACH_SLOT(k) {
    if (offsets[k] >= 0) stash(sharedAddress(TRANSPOSED_TILE + swizzled(offsets[k])), values[k]);
  }
}

// Elements wider than a word are gathered as words.
template <typename Unit>
DEVICE void storeColumns(const Piece& piece, const TransposedTile& tile) {
  constexpr u32 UNIT = sizeof(Unit);
  u32 element = UNIT < 4 ? UNIT : piece.unit, elementShift = UNIT < 4 ? UNIT / 2 : opaque(31 - leadingZeros(element));
u32 tileAddress = sharedAddress(TRANSPOSED_TILE);
  u32 columnBytes = tile.lines * element;
  bool oneRun = piece.dim(1).targetStride == columnBytes;
  i64 stride = oneRun ? 0 : piece.dim(1).targetStride;
  i32 bytes = columnBytes * (oneRun ? tile.columns : 1);
  u32 slotsPerRun = opaque(slotsFor(bytes, tile.target, stride));
  SmallDivisor runOf(slotsPerRun), columnOf(columnBytes);
  ROLLED for (u32 slot = threadIndex(); slot < slotsPerRun * (oneRun ? 1 : tile.columns); slot += THREADS) {
    u32 run = runOf.quotient(slot);
    u64 start = tile.target + run * stride;
    i32 position = (slot - run * slotsPerRun) * VECTOR - phaseOf(start);
    if (position >= bytes) continue;
    // A head is gathered from the run's start and shifted into place. A tail gathers some bytes that it never stores.
    u32 from = most(position, 0), column = columnOf.quotient(from);
    u32 inColumn = from - column * columnBytes;
    u32 base = phaseOf(tile.source) + (run + column) * element;
    Vector value = {};
    auto gather = [&](u32 at, u32 offset) {
      value.word[at / 4] |= readShared<UNIT>(tileAddress + swizzled(offset)) << 8 * (at % 4);
    };
    if (inColumn + VECTOR <= columnBytes) {
      u32 offset = opaque(base + (inColumn >> elementShift) * tile.pitch);
      UNROLLED for (u32 at = 0; at < VECTOR; at += UNIT) gather(at, offset + (at >> elementShift) * tile.pitch + (at & (element - 1)));
    } else {
      UNROLLED for (u32 at = 0; at < VECTOR; at += UNIT) {
        gather(at, (base + (inColumn >> elementShift) * tile.pitch + (inColumn & (element - 1))) % CHUNK_BYTES);
        inColumn += UNIT;
        if (inColumn == columnBytes) inColumn = 0, base += element;
      }
    }
    if (position < 0) value = realigned({}, value, VECTOR + position);
    storeRange(start + position, value, -position, bytes - position);
  }
}

DEVICE void transposeTile(const Piece& piece, u32 index) {
  TransposedTile tile = tileOf(piece, index);
  loadLines(piece, tile);
  barrier();
  if (piece.unit == 1) {
    storeColumns<u8>(piece, tile);
  } else if (piece.unit == 2) {
    storeColumns<u16>(piece, tile);
  } else {
    storeColumns<u32>(piece, tile);
  }
  barrier();
}
