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

  // Enough rows to cover the 15 bytes by which an aligned load can pass a slab's end.
  DEVICE u32 guardRows() const { return (VECTOR + stride - 1) / stride; }
  DEVICE u32 interiorStart() const { return launch.axes[launch.count].before + guardRows(); }
  DEVICE u64 interiorEnd() const {
    Axis axis = launch.axes[launch.count];
    return low == high || axis.kept < guardRows() ? 0 : axis.before + axis.kept - guardRows();
  }

  // Slabs before and after the input lie outside its bounds, and so load as fill.
  DEVICE Vector outside() const { return launch.fill(); }

  struct Cursor {
    const Slabs& slabs;
    u32 row, column;

    DEVICE u32 offset() const {
      Walk<u32> walk[] = {{column, phaseOf(slabs.origin) + row * slabs.stride, 0}};
      walkAxes(slabs.launch, 0, slabs.launch.count, walk);
      return walk[0].inside() ? walk[0].offset : tileBytes() + column % VECTOR;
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
  u32 plane = launch.split.quotient(blockIndex());
  Walk<u64> walk[] = {{plane, launch.source, 0}};
  walkAxes(launch, launch.count + 1, launch.rank, walk);
  u64 low = walk[0].inside() ? walk[0].offset : launch.source;
  u64 high = low + (walk[0].inside() ? u64(axis.kept - 1) * stride + launch.slabSpan : 0);
  u64 origin = low - u64(axis.before) * stride;
  if (threadIndex() == 0) stash(sharedAddress(swizzled(tileBytes())), launch.fill());
  Band band = {launch.target + u64(plane) * axis.extent.value * width, axis.extent.value, width, width, launch.tileRows,
               blockIndex() - plane * launch.split.value, launch.split.value};
  gatherTiles<UNIT>(band, Slabs{launch, origin, low, high, stride, width});
}

KERNEL(pad_staged_1, PadLaunch, THREADS, 2) { padStaged<1>(launch); }
KERNEL(pad_staged_2, PadLaunch, THREADS, 3) { padStaged<2>(launch); }
KERNEL(pad_staged_4, PadLaunch, THREADS, 3) { padStaged<4>(launch); }
