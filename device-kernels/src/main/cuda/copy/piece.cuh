// A region of runs, as PiecesLaunch.java writes it.
#pragma once
#include "common/table.cuh"
#include "common/vectors.cuh"

// A slot is a unit to which both sides are aligned, or one of the target's aligned vectors: shifted, or filled.
EXPORTED enum Mode : u8 { UNITS, SHIFT, FILL };

EXPORTED struct PieceDim {
  i64 sourceStride, targetStride;
  Divisor extent;
};

// The dims follow the record, innermost first.
EXPORTED struct Piece {
  u32 first, end;  // Its chunks.
  u64 source, target;
  u64 low, high;  // The bounds of what may be read, or a fill's pattern.
  Divisor slotsPerRun;
  u32 run, slots;

  Mode mode;
  u8 unit;
  u16 rank;
};

// Where a slot's run starts on both sides, and the slot's number in that run.
struct Place {
  u64 source, target;
  u32 slot;

  DEVICE void move(const PieceDim& dim, u32 index) {
    source += index * dim.sourceStride, target += index * dim.targetStride;
  }
};

// Places the slots `first`, `first + step` and so on. They share each read of the dims.
template <u32 COUNT>
DEVICE void locate(const Reader& table, u32 word, const Piece& piece, u32 first, u32 step, Place (&places)[COUNT]) {
  UNROLLED for (u32 k = 0; k < COUNT; k++)
    places[k] = {piece.source, piece.target, first + k * step};
  u32 rank = piece.rank;
  if (rank == 0) return;
  auto dimAt = [&](u32 d) { return table.read<PieceDim>(word + (sizeof(Piece) + d * sizeof(PieceDim)) / 8); };
  u32 rest[COUNT];
  Divisor slotsPerRun = piece.slotsPerRun;
  UNROLLED for (u32 k = 0; k < COUNT; k++) {
    rest[k] = slotsPerRun.quotient(places[k].slot);
    places[k].slot -= rest[k] * slotsPerRun.value;
  }
  ROLLED for (u32 d = 0; d + 1 < rank; d++) {
    PieceDim dim = dimAt(d);
    UNROLLED for (u32 k = 0; k < COUNT; k++) {
      u32 outer = dim.extent.quotient(rest[k]);
      places[k].move(dim, rest[k] - outer * dim.extent.value);
      rest[k] = outer;
    }
  }
  PieceDim outermost = dimAt(rank - 1);
  UNROLLED for (u32 k = 0; k < COUNT; k++)
    places[k].move(outermost, rest[k]);
}
