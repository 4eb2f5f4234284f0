// The aligned, unaligned-equal, gather and scatter templates. They differ only in the unit that is gathered.
#include "staged.cuh"

// An input's part of a group of columns.
struct Segment {
  u64 address;
  i32 stride;
  u32 column, width, firstSlot;
  u32 slotsPerRow;  // 0 if the tile's rows are loaded as one span.
};

struct Group {
  u64 column;
  u32 width, firstSegment, segments, loadSlots;
};

// The table has the groups, and then their segments.
struct ConcatLaunch {
  u64 target, rows, guardRows;
  u32 targetStride, tileRows;
  u32 groups, blocksPerGroup;
  u32 hash;
  Table table;
};

// The group's segments lie in shared memory, after the tile.
struct Inputs {
  const ConcatLaunch& launch;
  u32 count, loadSlots;

  DEVICE static u32 start() { return tileBytes() + 128; }
  DEVICE static const Segment& segment(u32 index) { return shared<Segment>(start() + index * sizeof(Segment)); }

  DEVICE u32 find(u32 Segment::* field, u32 value) const {
    u32 first = 0;
    ROLLED for (u32 left = count; left > 1; left -= left / 2) {
      if (segment(first + left / 2).*field <= value) first += left / 2;
    }
    return first;
  }

  // A span with a negative stride starts at its last row.
  DEVICE i32 spanStart(const Segment& s) const { return least(s.stride, 0) * i32(launch.tileRows - 1); }

  DEVICE Load loadOf(u32 slot) const {
    if (slot >= loadSlots) return {};
    Segment s = segment(find(&Segment::firstSlot, slot));
    slot -= s.firstSlot;
    u32 row = s.slotsPerRow ? slot / s.slotsPerRow : 0;
    u64 start = s.address + (s.slotsPerRow ? i32(row) * s.stride : spanStart(s));
    u64 address = alignedDown(start) + (slot - row * s.slotsPerRow) * VECTOR;
    if (s.slotsPerRow && address >= start + s.width) return {};
    i64 reach = i64(launch.rows - 1) * s.stride;
    return {address, i32(launch.tileRows) * s.stride, s.address + least<i64>(reach, 0), s.address + most<i64>(reach, 0) + s.width};
  }

  DEVICE u32 interiorStart() const { return least<u64>(launch.guardRows, VECTOR); }
  DEVICE u64 interiorEnd() const { return launch.rows - least(launch.guardRows, launch.rows); }

  DEVICE Vector outside() const { return {}; }

  struct Cursor {
    const Inputs& inputs;
    u32 row, index, at, end;

    DEVICE void enter(u32 skipped) {
      Segment s = segment(index);
      i32 down = i32(row) * s.stride, span = inputs.spanStart(s);
      at = s.firstSlot * VECTOR + (s.slotsPerRow ? row * s.slotsPerRow * VECTOR + phaseOf(s.address + down)
                                                 : phaseOf(s.address + span) + down - span);
      end = at + s.width;
      at += skipped;
    }

    DEVICE u32 offset() const { return at; }

    DEVICE void advance(u32 bytes) {
      at += bytes;
      if (at < end) return;
      if (++index == inputs.count) index = 0, row++;
      enter(0);
    }
  };

  DEVICE Cursor cursorAt(u32 row, u32 column) const {
    Cursor cursor = {*this, row, find(&Segment::column, column), 0, 0};
    cursor.enter(column - segment(cursor.index).column);
    return cursor;
  }
};

// Neighbouring blocks take neighbouring groups, so that the sectors they share meet in the L2 cache.
template <u32 UNIT>
DEVICE void concatStaged(const ConcatLaunch& launch) {
  const Group* groups = reinterpret_cast<const Group*>(launch.table.words());
  Group group = groups[blockIndex() % launch.groups];
  constexpr u32 WORDS = sizeof(Segment) / 8;
  const u64* segments = reinterpret_cast<const u64*>(groups + launch.groups) + u64(group.firstSegment) * WORDS;
  ROLLED for (u32 i = threadIndex(); i < group.segments * WORDS; i += blockThreads()) {
    shared<u64>(Inputs::start() + 8 * i) = segments[i];
  }
  barrier();
  Band band = {launch.target + group.column, launch.rows, launch.targetStride, group.width, launch.tileRows,
               blockIndex() / launch.groups, launch.blocksPerGroup, launch.hash};
  gatherTiles<UNIT>(band, Inputs{launch, group.segments, group.loadSlots});
}

KERNEL(staged_concat_1, ConcatLaunch, THREADS, 2) { concatStaged<1>(launch); }
KERNEL(staged_concat_2, ConcatLaunch, THREADS, 3) { concatStaged<2>(launch); }
KERNEL(staged_concat_4, ConcatLaunch, THREADS, 3) { concatStaged<4>(launch); }
KERNEL(staged_concat_16, ConcatLaunch, THREADS, 4) { concatStaged<16>(launch); }
