// Any regions with short runs, as SheetsLaunch.java writes them. A sheet is some regions that share their outer dims,
// cut into tiles that all look alike. A block stages a tile's windows on the sources, has each thread move a strand of
// units from there into the output tile, and writes that out.
#pragma once
#include "chunks.cuh"
#include "tile.cuh"

// The last tile along a dim starts early, so that it is as large as the others.
struct alignas(16) SheetDim {
  Divisor tiles;
  u32 side, lastStart;
};

// Lines of one operand that hold a tile. In shared memory they start at `place` plus their phase, and lie `pitch`
// apart.
struct alignas(16) Window {
  u64 address;
  i32 stride, reach;  // From a line to the next, and to the last.
  u64 low, high;      // The bounds of what may be read.
  u32 place, pitch, lines, bytes;
  Divisor vectors;  // The most that a source's line touches, or that the target's has whole.
  u32 firstThread, endThread;
  i64 strides[MAX_SHEET_RANK];
  i32 entryStrides[MAX_SHEET_RANK];
};

// Strands whose index here is under `longer` have one more unit.
struct alignas(16) StrandDim {
  u32 magic;
  u16 extent, longer;
  i32 source, target;
};

// One region's part of a tile. Offsets and steps are in shared memory.
struct alignas(16) Part {
  u32 source, target, sourceStep, targetStep;
  u32 firstStrand, endStrand;
  u16 count, rank, window;
  u8 unit;      // 0 if the part converts.
  u8 lanes;     // If not 0, so many adjacent strands are a team, which copies a row of `count` bytes.
  u64 fill[2];  // A fill's strands read these.
  i32 entry, entryStep;
  u32 program;
  u16 fromBytes, toBytes;
  StrandDim dims[MAX_STRAND_RANK];
  i32 entryStrides[MAX_STRAND_RANK];
};

// The target's window follows, then those of the sources, and then the parts.
struct alignas(16) Sheet {
  u32 firstChunk, endChunk;
  u32 strands;
  u16 rank, sources;
  SheetDim dims[MAX_SHEET_RANK];

  DEVICE const Window& window(u32 index) const { return reinterpret_cast<const Window*>(this + 1)[index]; }
  DEVICE const Part* parts() const { return reinterpret_cast<const Part*>(&window(sources + 1)); }
};

// What a source's window adds to its parts' offsets and entries in this tile. A fill has the first, which is zeros.
struct alignas(8) Origin {
  u32 phase;
  i32 entry;
};

DEVICE Origin& originOf(u32 window) { return shared<Origin>(SHEET_BYTES + window * sizeof(Origin)); }

DEVICE void stageWindow(const Window& window, u64 start) {
  u32 place = window.place + phaseOf(start), pitch = window.pitch, bytes = window.bytes, lines = window.lines;
  u32 first = threadIndex() - window.firstThread, step = window.endThread - window.firstThread;
  i32 stride = window.stride, reach = window.reach;
  Divisor vectors = window.vectors;
  auto locate = [&](u32 slot) -> Fetch {
    u32 line = vectors.quotient(slot), position = (slot - line * vectors.value) * VECTOR, at = place + line * pitch;
    position -= phaseOf(at);
    return {start + i32(line * stride + position), i32(position) < i32(bytes) ? at + position : 0};
  };
  u64 low = window.low, high = window.high;
  if (start + (least(reach, 0) - i32(phaseOf(place + least(reach, 0)))) < low ||
      start + (((most(reach, 0) + bytes + phaseOf(place) + VECTOR - 1) & ~(VECTOR - 1)) - phaseOf(place)) > high) {
  ROLLED for (u32 slot = first; slot < lines * vectors.value; slot += step) {
      Fetch fetch = locate(slot);
      if (fetch.place) stageWithin(fetch.address, low, high, fetch.place);
    }
  } else if (lines == 1) {
    stageSlots(first, step, (phaseOf(place) + bytes + VECTOR - 1) / VECTOR, [&](u32 slot) -> Fetch {
      return {alignedDown(start) + slot * VECTOR, (place & ~(VECTOR - 1)) + slot * VECTOR};
    });
  } else {
    stageSlots(first, step, lines * vectors.value, locate);
  }
}

struct Strand {
  u32 source, target, count;
  i32 entry;
  u32 index;
};

template <bool CONVERTS>
DEVICE Strand strandOf(const Part& part, u32 index, u32 targetPhase) {
  Origin origin = originOf(part.window);
  Strand strand = {part.source + origin.phase, part.target + targetPhase, part.count, part.entry + origin.entry, index};
  ROLLED for (u32 d = 0, rank = part.rank; d < rank; d++) {
    StrandDim dim = part.dims[d];
    u32 outer = multiplyHigh(index, dim.magic), at = index - outer * dim.extent;
    strand.source += at * dim.source, strand.target += at * dim.target, strand.count += at < dim.longer;
    if (CONVERTS) strand.entry += at * part.entryStrides[d];
    index = outer;
  }
  return strand;
}

// `move` takes a part and one of its strands.
template <bool CONVERTS, typename Move>
DEVICE void moveTile(const Sheet& sheet, u32 tile, Move move) {
  u32 own = least<u32>(sheet.sources, 1);
  ROLLED while (threadIndex() >= sheet.window(own).endThread) own++;
  const Window& source = sheet.window(own);
  const Window& target = sheet.window(0);
  u64 from = source.address, to = target.address;
  i32 entry = 0;
  ROLLED for (u32 d = 0, rank = sheet.rank; d < rank; d++) {
    SheetDim dim = sheet.dims[d];
    u32 outer = dim.tiles.quotient(tile), at = least((tile - outer * dim.tiles.value) * dim.side, dim.lastStart);
    from += at * source.strides[d], to += at * target.strides[d];
    if (CONVERTS) entry += at * source.entryStrides[d];
    tile = outer;
  }
  if (threadIndex() == 0) originOf(0) = {};
  if (own) {
    if (threadIndex() == source.firstThread) originOf(own) = {phaseOf(from), entry};
    stageWindow(source, from);
  }
  barrier();
  const Part* part = sheet.parts();
  ROLLED for (u32 index = threadIndex(), strands = sheet.strands; index < strands; index += THREADS) {
    ROLLED while (index >= part->endStrand) part++;
    if (index >= part->firstStrand) move(*part, strandOf<CONVERTS>(*part, index - part->firstStrand, phaseOf(to)));
  }
  barrier();
  writeLines({to, u32(target.stride), target.place + phaseOf(to), target.pitch, target.lines, target.bytes}, target.vectors);
}

DEVICE void copyStrand(const Part& part, const Strand& strand) {
  if (u32 lanes = part.lanes) return shiftRow(strand.source, strand.target, strand.count, strand.index & (lanes - 1), lanes);
  moveStrand(part.unit, strand.source, part.sourceStep, strand.target, part.targetStep, strand.count);
}
