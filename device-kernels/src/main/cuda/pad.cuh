// A constant pad into a dense output, as PadCalls.java writes it.
#pragma once
#include "vectors.cuh"

struct Axis {
  Divisor extent;
  u32 before, kept;
  i64 sourceStride;
};

struct PadLaunch {
  u64 source, target;
  u64 low, high;
  u64 fillLow, fillHigh;
  u32 rank, count;  // Vectors, rows, or the band's axis, by kernel.
  u32 tileRows, slabSpan;
  Divisor split;            // Slots in a row, or blocks in a plane.
  Axis axes[MAX_PAD_AXES];  // Innermost first.

  DEVICE Vector fill() const { return vectorOf(fillLow, fillHigh); }
};

// Adds the source offsets of indices that count over the axes [first, end), and says which lie inside the input.
template <u32 COUNT, typename Offset>
DEVICE void walkAxes(const PadLaunch& launch, u32 first, u32 end, u32 (&indices)[COUNT], Offset (&offsets)[COUNT],
                     bool (&inside)[COUNT]) {
  ROLLED for (u32 a = first; a < end; a++) {
    Axis axis = launch.axes[a];
    UNROLLED for (u32 k = 0; k < COUNT; k++) {
      u32 outer = axis.extent.quotient(indices[k]);
      u32 index = indices[k] - outer * axis.extent.value - axis.before;
      inside[k] &= index < axis.kept;
      offsets[k] += index * Offset(axis.sourceStride);
      indices[k] = outer;
    }
  }
}
