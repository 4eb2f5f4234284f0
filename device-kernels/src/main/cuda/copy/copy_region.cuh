// A region of runs, as CopyLaunch.java writes it.
#pragma once
#include "common/table.cuh"
#include "common/vectors.cuh"

// DIRECT moves elements to which both sides are aligned. In the other modes an item is one aligned vector of the
// target, which is shifted out of two source vectors, or filled.
EXPORTED enum CopyMode : u8 { DIRECT, SHIFT, FILL };

EXPORTED struct CopyDim {
  i64 sourceStride, targetStride;
  Divisor extent;
};

// The dims follow the record, innermost first.
EXPORTED struct CopyRegion {
  u32 first, end;  // Its tiles.
  u64 source, target;
  u64 low, high;  // The bounds of what may be read, or a fill's pattern.
  Divisor itemsPerRun;
  u32 run, items;

  CopyMode mode;
  u8 elementBytes;
  u16 rank;
};

// Where an item's run starts on both sides, and the item's number in that run.
struct Place {
  u64 source, target;
  u32 item;

  DEVICE void move(const CopyDim& dim, u32 index) {
    source += index * dim.sourceStride, target += index * dim.targetStride;
  }
};

// Locates the items `first`, `first + step` and so on. Each dim is read once for all of them.
template <u32 COUNT>
DEVICE void locate(const Reader& table, u32 word, const CopyRegion& region, u32 first, u32 step,
                   Place (&places)[COUNT]) {
  UNROLLED for (u32 k = 0; k < COUNT; k++)
    places[k] = {region.source, region.target, first + k * step};
  u32 rank = region.rank;
  if (rank == 0) return;
  auto dimAt = [&](u32 d) { return table.read<CopyDim>(word + (sizeof(CopyRegion) + d * sizeof(CopyDim)) / 8); };
  u32 rest[COUNT];
  Divisor itemsPerRun = region.itemsPerRun;
  UNROLLED for (u32 k = 0; k < COUNT; k++) {
    rest[k] = itemsPerRun.quotient(places[k].item);
    places[k].item -= rest[k] * itemsPerRun.value;
  }
  ROLLED for (u32 d = 0; d + 1 < rank; d++) {
    CopyDim dim = dimAt(d);
    UNROLLED for (u32 k = 0; k < COUNT; k++) {
      u32 outer = dim.extent.quotient(rest[k]);
      places[k].move(dim, rest[k] - outer * dim.extent.value);
      rest[k] = outer;
    }
  }
  CopyDim outermost = dimAt(rank - 1);
  UNROLLED for (u32 k = 0; k < COUNT; k++)
    places[k].move(outermost, rest[k]);
}
