// A constant pad into a dense output, in which every vector is all input or all fill.
#include "vectors.cuh"

// The innermost axis and all strides count vectors.
struct Axis {
  Divisor extent;
  u32 before, kept;
  i64 sourceStride;
};

struct PadLaunch {
  u64 source, target;
  u64 fill[2];
  u32 rank, vectors;
  Axis axes[MAX_PAD_AXES];  // Innermost first.
};

// An output vector's index on its way to a source offset. `miss` turns negative outside the input.
struct Walk {
  u32 index, offset;
  i32 miss;

  DEVICE void enter(const Axis& axis, u32 at) {
    i32 inInput = at - axis.before;
    miss |= inInput | (i32(axis.kept - 1) - inInput);
    offset += u32(inInput) * u32(axis.sourceStride);
  }
};

KERNEL(pad_aligned, PadLaunch, THREADS, 6) {
  u32 first = blockIndex() * CHUNK_SLOTS + threadIndex();
  Walk walks[SLOTS];
  EACH_SLOT (k) walks[k] = {first + k * THREADS, 0, 0};
  ROLLED for (u32 a = 0; a + 1 < launch.rank; a++) {
    Axis axis = launch.axes[a];
    EACH_SLOT (k) {
      u32 outer = axis.extent.quotient(walks[k].index);
      walks[k].enter(axis, walks[k].index - outer * axis.extent.value);
      walks[k].index = outer;
    }
  }
  // The outermost axis needs no division. A vector past the end is past its input too.
  Axis outermost = launch.axes[launch.rank - 1];
  Vector values[SLOTS];
  EACH_SLOT (k) {
    walks[k].enter(outermost, walks[k].index);
    values[k] = walks[k].miss >= 0 ? load<Vector>(launch.source + i64(i32(walks[k].offset)) * i32(VECTOR))
                                   : vectorOf(launch.fill[0], launch.fill[1]);
  }
  u64 target = opaque(launch.target + u64(first) * VECTOR);
  EACH_SLOT (k) {
    if (first + k * THREADS < launch.vectors) store(target + k * THREADS * VECTOR, values[k]);
  }
}
