// The staged gather for a pad. A row is a slab under the band's axis, and its fill is gathered from a line after the
// tile. A slab that is too large is cut into ranges of its lines, and each block keeps to one range of every slab.
#include "pad.cuh"
#include "staged.cuh"

struct Slabs {
  const PadLaunch& launch;
  u64 origin;  // Where the block's part of its first slab would be, if the input reached that far.
  u64 low, high;
  u32 stride, span, skipped;
  u32 firstColumn, width;
  u32 firstInterior, endInterior;

  DEVICE Load loadOf(u32 slot) const {
    bool wanted = span > 0 && slot * VECTOR < phaseOf(origin) + (launch.tileRows - 1) * stride + span;
    return {wanted ? alignedDown(origin) + slot * VECTOR : 0, i32(launch.tileRows * stride), low, high};
  }

  DEVICE u32 interiorStart() const { return firstInterior; }
  DEVICE u64 interiorEnd() const { return endInterior; }

  // Slabs before and after the input lie outside its bounds, and so load as fill.
  DEVICE Vector outside() const {
    return launch.fill();
  }

  struct Cursor {
    const Slabs& slabs;
    u32 row, column;

    DEVICE u32 offset() const {
      Walk<u32> walk[] = {{slabs.firstColumn + column, phaseOf(slabs.origin) + row * slabs.stride - slabs.skipped, 0}};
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

// A band is one range of lines, in every `turns`-th slab of one plane: only those are a multiple of 16 bytes apart.
template <u32 UNIT>
DEVICE void padStaged(const PadLaunch& launch) {
  Axis axis = launch.axes[launch.count], lines = launch.axes[launch.count - 1];
  u32 lineBytes = 1, stride = axis.sourceStride, lineStride = lines.sourceStride, turns = launch.turns;
  ROLLED for (u32 a = 0; a + 1 < launch.count; a++) lineBytes *= launch.axes[a].extent.value;
  u32 slab = lineBytes * lines.extent.value, cuts = (lines.extent.value - 1) / launch.cutLines + 1;
  u32 index = launch.split.quotient(blockIndex()), plane = index / (cuts * turns), part = index - plane * cuts * turns;
  u32 turn = part % turns, firstLine = part / turns * launch.cutLines;
  u32 endLine = least(firstLine + launch.cutLines, lines.extent.value);
  u32 firstKept = least(most(firstLine, lines.before) - lines.before, lines.kept);
  u32 endKept = least(most(endLine, lines.before) - lines.before, lines.kept);

  Walk<u64> walk[] = {{plane, launch.source, 0}};
  walkAxes(launch, launch.count + 1, launch.rank, walk);
  bool inside = walk[0].inside();
  u64 low = inside ? walk[0].offset : launch.source;
  u64 high = low + (inside ? u64(axis.kept - 1) * stride + (lines.kept - 1) * lineStride + launch.lineSpan : 0);

  // Enough slabs to cover the 15 bytes by which an aligned load can pass one's end.
  u32 guard = (VECTOR + stride - 1) / stride;
  auto rowsBefore = [&](u32 slabs) { return (slabs + turns - 1 - turn) / turns; };
  Slabs slabs = {launch,
                 low + (i64(turn) - axis.before) * stride + firstKept * lineStride,
                 low,
                 high,
                 stride * turns,
                 endKept > firstKept ? (endKept - firstKept - 1) * lineStride + launch.lineSpan : 0,
                 firstKept * lineStride,
                 firstLine * lineBytes,
                 (endLine - firstLine) * lineBytes,
                 rowsBefore(axis.before + guard),
                 inside && axis.kept > guard ? rowsBefore(axis.before + axis.kept - guard) : 0};
  Band band = {launch.target + (u64(plane) * axis.extent.value + turn) * slab + slabs.firstColumn,
               rowsBefore(axis.extent.value),
               slab * turns,
               slabs.width,
               launch.tileRows,
               blockIndex() - index * launch.split.value,
               launch.split.value,
               0};
  if (threadIndex() == 0) stash(placed<UNIT>(tileBytes(), band.hash), launch.fill());
  gatherTiles<UNIT>(band, slabs);
}

KERNEL(pad_staged_1, PadLaunch, THREADS, 2) { padStaged<1>(launch); }
KERNEL(pad_staged_2, PadLaunch, THREADS, 3) { padStaged<2>(launch); }
KERNEL(pad_staged_4, PadLaunch, THREADS, 3) { padStaged<4>(launch); }
