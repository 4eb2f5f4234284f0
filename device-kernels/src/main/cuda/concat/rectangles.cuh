// The four tiled concat templates, as RectanglesLaunch.java writes them. A block is one of CANN's cores: it owns a
// rectangle of the output, and moves it in tiles that pass through shared memory.
#pragma once
#include "common/table.cuh"
#include "concat/tile.cuh"

// An input's part of a group of columns. Its tile is staged as one span of memory or, if it has itemsPerRow, row by
// row.
EXPORTED struct alignas(16) Segment {
  u64 address;  // Of the lowest byte that the first tile reads.
  i64 stride;
  u32 column, width;
  u16 firstItem, place, itemsPerRow;  // The place counts words.

  DEVICE u32 pitch() const { return itemsPerRow ? itemsPerRow * VECTOR + phaseOf(stride) : u32(stride); }

  DEVICE u32 spanBytes(u32 tileRows) const { return (tileRows - 1) * most(i32(stride), -i32(stride)) + width; }

  // From the span's start to its first row, which is last in memory if the stride is negative.
  DEVICE u32 lead(u32 tileRows) const {
    return itemsPerRow || stride >= 0 ? 0 : (1 - tileRows) * u32(stride);
  }
};

// The columns of one tile. Each template gives the last four fields its own meaning.
EXPORTED struct ColumnGroup {
  u64 column;
  u32 firstSegment;
  u16 segments, onlySpans;
  u32 items, width;
  Divisor pitch;    // Of the output tile. It equals the width if that is one run of memory.
  Divisor vectors;  // Those that a row of the output tile touches, or has whole.
  Divisor across;   // The width of an input, or the elements in a row.
  u32 lead, rowStep;
};

// The table has the first group of each column of blocks, as 32-bit numbers, then the groups, and then their segments.
EXPORTED struct RectanglesLaunch {
  u64 target, rows, blockRows;
  u64 guardRows;  // Tiles within this many rows of either end check each load against the input's bounds.
  i64 targetStride;
  Divisor blocksAcross, tileRows;
  u32 groups;
  u16 elementBytes, byWords;
  u32 tileAt, segmentsAt, spansAt, stagedAt, ownersAt;  // In shared memory, which starts with the staged inputs.
  Table table;
};

// Where column `c` of a staged segment's row `r` lies: at `origin + r * pitch + c`.
struct alignas(8) Staged {
  u32 origin, pitch;
  DEVICE u32 at(u32 row, u32 column) const { return origin + row * pitch + column; }
};

// For a segment that is staged as one span: its address and its place, extended back to the tile's item 0, and the item
// after its last.
struct alignas(16) Span {
  u64 address;
  u32 place, endItem;
};

// What the planner leaves room for in shared memory.
EXPORTED constexpr u32 SEGMENT_BYTES = 32;
EXPORTED constexpr u32 SPAN_BYTES = 16;
EXPORTED constexpr u32 STAGED_BYTES = 8;
static_assert(sizeof(Segment) == SEGMENT_BYTES && sizeof(Span) == SPAN_BYTES && sizeof(Staged) == STAGED_BYTES);

struct Tile {
  const RectanglesLaunch& launch;
  ColumnGroup group;
  u64 top;
  u32 rows;

  DEVICE const Segment& segment(u32 index) const {
    return shared<Segment>(launch.segmentsAt + index * sizeof(Segment));
  }
  DEVICE Staged& staged(u32 index) const { return shared<Staged>(launch.stagedAt + index * sizeof(Staged)); }

  DEVICE Span& span(u32 index) const { return shared<Span>(launch.spansAt + index * sizeof(Span)); }

  // The segment of each item and, after those, of each element of a row.
  DEVICE u8& owner(u32 index) const {
    return shared<u8>(launch.ownersAt + index);
  }

  // Finds the segment of each of `count` numbers, and stores them from owner `at` on. It is the last segment whose
  // `field` is at most `elementBytes` times the number. One search serves eight numbers, since each is in the same
  // segment as the one before it, or in the next.
  template <typename Field>
  DEVICE void findOwners(u32 at, u32 count, Field Segment::* field, u32 elementBytes) const {
    u32 last = group.segments - 1;
    ROLLED for (u32 number = 8 * threadIndex(); number < count; number += 8 * THREADS) {
      u32 found = 0;
      ROLLED for (u32 step = u32(1ull << 31 >> leadingZeros(last)); step > 0; step /= 2) {
        u32 tried = least(found + step, last);
        if (segment(tried).*field <= number * elementBytes) found = tried;
      }
      UNROLLED for (u32 i = 0; i < 8; i++) {
        owner(at + number + i) = found;
        u32 next = least(found + 1, last);
        if (segment(next).*field <= (number + i + 1) * elementBytes) found = next;
      }
    }
  }

  DEVICE u32 firstColumnOwner() const { return (group.items + 7) & ~7u; }

  DEVICE u64 address() const { return launch.target + top * launch.targetStride + group.column; }
  DEVICE bool isOneRun() const { return group.width == launch.targetStride; }

  // Of the output tile's first byte.
  DEVICE u32 place() const {
    return launch.tileAt + phaseOf(address());
  }

  DEVICE OutputRows output() const {
    if (isOneRun()) return {address(), 0, place(), 0, 1, rows * group.width};
    return {address(), u32(launch.targetStride), place(), group.pitch.value, rows, group.width};
  }

  DEVICE Fetch fetch(const Segment& s, u32 item) const {
    u64 start = s.address + top * s.stride;
    u32 index = item - s.firstItem, place = s.place * 4;
    u32 bytes = s.spanBytes(launch.tileRows.value);
    if (s.itemsPerRow) {
      u32 row = SmallDivisor(s.itemsPerRow).quotient(index);
      index -= row * s.itemsPerRow, place += (phaseOf(start) + row * s.pitch()) & ~(VECTOR - 1);
      start += row * s.stride, bytes = s.width;
    }
    u32 position = index * VECTOR;
    return {alignedDown(start) + position, position < phaseOf(start) + bytes ? place + position : 0};
  }

  // Loads each input's part, with a barrier after it.
  DEVICE void stage(bool byWords) const {
    u32 tileRows = launch.tileRows.value;
    if (threadIndex() < u32(group.segments)) {
      Segment s = segment(threadIndex());
      u64 start = s.address + top * s.stride;
      staged(threadIndex()) = {s.place * 4 + phaseOf(start) + s.lead(tileRows) - s.column, s.pitch()};
      span(threadIndex()) = {alignedDown(start) - s.firstItem * VECTOR, s.place * 4 - s.firstItem * VECTOR,
                             s.firstItem + (phaseOf(start) + s.spanBytes(tileRows) + VECTOR - 1) / VECTOR};
    }
    bool inside = top >= launch.guardRows && top + tileRows + launch.guardRows <= launch.rows;
    if (inside && group.onlySpans) {
      barrier();
      auto inSpan = [&](u32 item) -> Fetch {
        Span own = span(owner(item));
        return {own.address + item * VECTOR, item < own.endItem ? own.place + item * VECTOR : 0};
      };
      stageItems(threadIndex(), THREADS, group.items, inSpan, byWords);
    } else if (inside) {
      auto inRows = [&](u32 item) { return fetch(Segment(segment(owner(item))), item); };
      stageItems(threadIndex(), THREADS, group.items, inRows, byWords);
    } else {
      ROLLED for (u32 item = threadIndex(); item < group.items; item += THREADS) {
        Segment s = segment(owner(item));
        Fetch vector = fetch(s, item);
        u64 first = s.address + s.lead(tileRows), last = first + (launch.rows - 1) * s.stride;
        if (vector.place)
          stageWithin(vector.address, least(first, last), most(first, last) + s.width, vector.place, byWords);
      }
    }
    barrier();
  }
};

// Calls `begin` for each of the block's groups, and `work` for each of its tiles. Neighbouring blocks take neighbouring
// columns, so that the sectors they share meet in the L2 cache.
template <typename Begin, typename Work>
DEVICE void forEachTile(const RectanglesLaunch& launch, Begin begin, Work work) {
  u32 down = launch.blocksAcross.quotient(blockIndex()), across = blockIndex() - down * launch.blocksAcross.value;
  const u32* firstGroups = reinterpret_cast<const u32*>(launch.table.words());
  const ColumnGroup* groups =
      reinterpret_cast<const ColumnGroup*>(launch.table.words() + launch.blocksAcross.value / 2 + 1);
  u64 top = down * launch.blockRows, bottom = least(top + launch.blockRows, launch.rows);
  ROLLED for (u32 index = firstGroups[across], end = firstGroups[across + 1];;) {
    Tile tile = {launch, groups[index], top, 0};
    constexpr u32 WORDS = sizeof(Segment) / 8;
    const u64* words = reinterpret_cast<const u64*>(groups + launch.groups) + tile.group.firstSegment * WORDS;
    ROLLED for (u32 i = threadIndex(); i < tile.group.segments * WORDS; i += THREADS)
      shared<u64>(launch.segmentsAt + 8 * i) = words[i];
    barrier();
    tile.findOwners(0, tile.group.items, &Segment::firstItem, 1);
    begin(tile);
    barrier();
    ROLLED for (; tile.top < bottom; tile.top += launch.tileRows.value) {
      tile.rows = least<u64>(launch.tileRows.value, bottom - tile.top);
      work(tile);
    }
    if (++index == end) return;
    barrier();
  }
}
