// A constant pad into a dense output, as PadLaunch.java writes it.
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
  u32 tileRows, lineSpan;
  u32 cutLines, turns;
  Divisor split;  // Slots in a row, or blocks in a plane.
  Axis axes[MAX_PAD_AXES];  // Innermost first.

  DEVICE Vector fill() const { return vectorOf(fillLow, fillHigh); }
};

// An index that counts over some axes, on its way to a source offset. `miss` turns negative outside the input.
template <typename Offset>
struct Walk {
  u32 index;
  Offset offset;
  i32 miss;

  DEVICE void enter(const Axis& axis, u32 at) {
    i32 inInput = at - axis.before;
    miss |= inInput | (i32(axis.kept - 1) - inInput);
    offset += u32(inInput) * Offset(axis.sourceStride);
  }
  DEVICE bool inside() const { return miss >= 0; }
};

// Walks the axes [first, end). The outermost needs no division.
template <u32 COUNT, typename Offset>
DEVICE void walkAxes(const PadLaunch& launch, u32 first, u32 end, Walk<Offset> (&walks)[COUNT]) {
  if (first == end) return;
  ROLLED for (u32 a = first; a + 1 < end; a++) {
    Axis axis = launch.axes[a];
    UNROLLED for (u32 k = 0; k < COUNT; k++) {
      u32 outer = axis.extent.quotient(walks[k].index);
      walks[k].enter(axis, walks[k].index - outer * axis.extent.value);
      walks[k].index = outer;
    }
  }
  Axis outermost = launch.axes[end - 1];
  UNROLLED for (u32 k = 0; k < COUNT; k++) walks[k].enter(outermost, walks[k].index);
}
