// The staged gather for a pad. A row is a slab under the band's axis; its fill is gathered from a line after the tile.
#include "pad.cuh"
#include "staged.cuh"

struct Slabs {
  const PadLaunch& launch;
  u64 origin;  // Where slab 0 would be, if the input reached that far.
  u64 low, high;
  u32 stride, width;

  DEVICE Load loadOf(u32 slot) const {
    bool wanted = slot * VECTOR < phaseOf(origin) + (launch.tileRows - 1) * stride + launch.slabSpan;
    return {wanted ? alignedDown(origin) + slot * VECTOR : 0, i32(launch.tileRows * stride), low, high};
  }

  DEVICE bool isInterior(u64 firstRow) const {
    u64 start = origin + firstRow * stride;
    return alignedDown(start) >= low && alignedDown(start + launch.tileRows * stride + VECTOR - 1) <= high;
  }

  // Slabs before and after the input lie outside its bounds, and so load as fill.
  DEVICE Vector outside() const { return launch.fill(); }

  struct Cursor {
    const Slabs& slabs;
    u32 row, column;

    DEVICE u32 offset() const {
      u32 index[] = {column}, at[] = {phaseOf(slabs.origin) + row * slabs.stride};
      bool inside[] = {true};
      walkAxes(slabs.launch, 0, slabs.launch.count, index, at, inside);
      return inside[0] ? at[0] : tileBytes() + column % VECTOR;
    }

    DEVICE void advance(u32 bytes) {
      column += bytes;
      if (column == slabs.width) column = 0, row++;
    }
  };

  DEVICE Cursor cursorAt(u32 row, u32 column) const { return {*this, row, column}; }
};

template <u32 UNIT>
DEVICE void padStaged(const PadLaunch& launch) {
  Axis axis = launch.axes[launch.count];
  u32 width = 1, stride = axis.sourceStride;
  ROLLED for (u32 a = 0; a < launch.count; a++) width *= launch.axes[a].extent.value;
  u32 plane = launch.split.quotient(blockIndex()), index[] = {plane};
  u64 start[] = {launch.source};
  bool inside[] = {true};
  walkAxes(launch, launch.count + 1, launch.rank, index, start, inside);
  u64 low = inside[0] ? start[0] : 0, high = inside[0] ? low + u64(axis.kept - 1) * stride + launch.slabSpan : 0;
  u64 origin = (inside[0] ? start[0] : launch.source) - u64(axis.before) * stride;
  if (threadIndex() == 0) stash(0, tileBytes(), launch.fill());
  Band band = {launch.target + u64(plane) * axis.extent.value * width, axis.extent.value, width, width, launch.tileRows,
               blockIndex() - plane * launch.split.value, launch.split.value};
  gatherTiles<UNIT>(band, Slabs{launch, origin, low, high, stride, width});
}

KERNEL(pad_staged_1, PadLaunch, THREADS, 2) { padStaged<1>(launch); }
KERNEL(pad_staged_2, PadLaunch, THREADS, 3) { padStaged<2>(launch); }
KERNEL(pad_staged_4, PadLaunch, THREADS, 3) { padStaged<4>(launch); }
