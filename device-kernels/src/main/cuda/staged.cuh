// The staged gather. A block loads a tile in aligned vectors into shared memory, and gathers aligned output vectors
// from there. Tiles are a multiple of 16 bytes apart on every side, so each thread works out its offsets only once.
#pragma once
#include "vectors.cuh"

// The rows that a block writes.
struct Band {
  u64 target, rows;
  u32 stride, width, tileRows;
  u32 firstTile, tileStep, hash;
};

// The vector that a slot loads in tile 0, or an address of 0, and how far it moves from tile to tile.
struct Load {
  u64 address;
  i32 step;
  u64 low, high;
};

DEVICE u32 tileBytes() { return blockThreads() * SLOTS * VECTOR; }

// Where a tile's byte lies: a shared address for small units, an offset for whole vectors. The words of each line are
// permuted, so that consecutive vectors share no bank, and by the planner's hash, so that regular strides seldom do.
template <u32 UNIT>
DEVICE u32 placed(u32 offset, u32 hash) {
  u32 line = offset >> 7;
  if (UNIT == VECTOR) return offset ^ ((line ^ line >> 3 ^ line >> 6) & 7) << 4;
  return sharedAddress(offset ^ ((line & 3) ^ (line >> 2) * hash >> 27) << 2);
}

// One aligned output vector of every tile.
template <u32 UNIT>
struct Gather {
  static constexpr u32 UNITS = VECTOR / UNIT;
  static constexpr u32 PER_REGISTER = UNIT < 4 ? 2 : 1;
  static constexpr u32 REGISTERS = UNITS / PER_REGISTER;

  i32 position;  // From the tile's first byte.
  // Three values in one register, of which there are too few: where the slot stashes what it loads, in 16 bits, then
  // the start and end of the bytes that it writes, in 8 each.
  u32 packed;
  u32 offsets[REGISTERS];

  // Whole vectors come first, then the heads and tails of all runs, so that few warps store part of a vector.
  template <typename Source>
  DEVICE void prepare(const Band& band, const Source& source, u32 slot) {
    bool oneRun = band.width == band.stride;
    u32 runs = oneRun ? 1 : band.tileRows;
    i32 bytes = oneRun ? band.tileRows * band.width : band.width;
    u32 wholePerRun = bytes / VECTOR;
    bool whole = slot < runs * wholePerRun;
    u32 edge = slot - runs * wholePerRun;
    u32 run = whole ? slot / wholePerRun : edge / 2;
    i32 head = phaseOf(0 - (band.target + run * band.stride));
    i32 tail = head + most(bytes - head, 0) / i32(VECTOR) * i32(VECTOR);
    i32 start = whole ? head + (slot - run * wholePerRun) * VECTOR : edge % 2 ? tail : head - VECTOR;
    i32 from = most(-start, 0), to = least(bytes - start, i32(VECTOR));
    if (run >= runs || from >= to || (whole && to < i32(VECTOR))) from = to = 0;
    position = opaque(run * band.stride + start);
    packed = opaque(placed<UNIT>(slot * VECTOR, band.hash) % 0x10000 | from << 16 | to << 24);
    if (to == 0) return;
    u32 extraRows = u32(start + from) / band.width;
    auto cursor = source.cursorAt(run + extraRows, start + from - extraRows * band.width);
    ROLLED for (i32 at = 0; at < i32(VECTOR); at += UNIT) {
      u32 offset = placed<UNIT>(cursor.offset(), band.hash);
      if (at >= from && at + i32(UNIT) < to) cursor.advance(UNIT);
      // Shifting keeps the array in registers, which indexing would not.
      UNROLLED for (u32 i = 0; i < REGISTERS; i++) {
        u32 next = i + 1 < REGISTERS ? offsets[(i + 1) % REGISTERS] : offset;
        offsets[i] = PER_REGISTER == 1 ? next : funnelRight(offsets[i], next, 16);
      }
    }
  }

  DEVICE u32 stashPlace() const { return opaque(packed) & 0xFFFF; }
  DEVICE bool writes() const { return packed >= 1 << 24; }
  DEVICE bool writesAll() const { return opaque(packed) >> 16 == VECTOR << 8; }

  DEVICE u32 offset(u32 unit) const {
    return PER_REGISTER == 1 ? offsets[unit] : unit % 2 ? offsets[unit / 2] >> 16 : offsets[unit / 2] & 0xFFFF;
  }

  DEVICE Vector gathered() {
    // Unpacked ahead of the loop, the offsets would not fit the registers.
    UNROLLED for (u32 i = 0; i < REGISTERS; i++) offsets[i] = opaque(offsets[i]);
    Vector v = {};
    if constexpr (UNIT == VECTOR) v = shared<Vector>(offset(0));
    EACH_WORD(j) {
      if constexpr (UNIT == 4) {
        v.word[j] = readShared<4>(offset(j));
      } else if constexpr (UNIT == 2) {
        v.word[j] = permuteBytes(readShared<2>(offset(2 * j)), readShared<2>(offset(2 * j + 1)), 0x5410);
      } else if constexpr (UNIT == 1) {
        u32 low = permuteBytes(readShared<1>(offset(4 * j)), readShared<1>(offset(4 * j + 1)), 0x40);
        u32 high = permuteBytes(readShared<1>(offset(4 * j + 2)), readShared<1>(offset(4 * j + 3)), 0x40);
        v.word[j] = permuteBytes(low, high, 0x5410);
      }
    }
    return v;
  }
};

// A Source has loadOf(slot), outside(), cursorAt(row, column) with offset() and advance(), and the rows
// [interiorStart(), interiorEnd()) whose tiles need no bounds check.
template <u32 UNIT, typename Source>
DEVICE void gatherTiles(const Band& band, const Source& source) {
  u64 addresses[SLOTS];
  u32 steps[SLOTS];
  Gather<UNIT> gathers[SLOTS] = {};
  Vector values[SLOTS] = {};
  EACH_SLOT(k) {
    u32 slot = k * blockThreads() + threadIndex();
    Load first = source.loadOf(slot);
    addresses[k] = opaque(first.address), steps[k] = opaque(u32(first.step));
    gathers[k].prepare(band, source, slot);
  }
  u32 fullTiles = opaque(u32(band.rows / band.tileRows)), lastRows = band.rows - u64(fullTiles) * band.tileRows;
  u32 tiles = fullTiles + (lastRows > 0), tileStride = opaque(band.tileRows * band.stride);
  u32 firstInterior = opaque((source.interiorStart() + band.tileRows - 1) / band.tileRows);
  u32 endInterior = opaque(u32(source.interiorEnd() / band.tileRows));

  // Each turn stores one tile while the next one's loads are in flight; the first only loads.
  ROLLED for (u32 next = band.firstTile;; next += band.tileStep) {
    bool stores = next != band.firstTile;
    if (stores) {
      EACH_SLOT(k) {
        if (UNIT < VECTOR) {
          stash(gathers[k].stashPlace(), values[k]);
        } else {
          shared<Vector>(gathers[k].stashPlace()) = values[k];
        }
      }
      barrier();
    }
    if (next >= firstInterior && next < endInterior) {
      EACH_SLOT(k) {
        if (addresses[k]) values[k] = load<Vector>(addresses[k] + i64(i32(next)) * i32(opaque(steps[k])));
      }
    } else if (next < tiles) {
      EACH_SLOT(k) {
        if (!addresses[k]) continue;
        Load bounds = source.loadOf(opaque(k * blockThreads() + threadIndex()));
        values[k] = loadWithin(addresses[k] + i64(i32(next)) * bounds.step, bounds.low, bounds.high, source.outside());
      }
    }
    if (stores) {
      u32 tile = next - band.tileStep;
      u64 target = opaque(band.target + u64(tile) * tileStride);
      EACH_SLOT(k) {
        Gather<UNIT>& gather = gathers[k];
        if (!gather.writes()) continue;
        Vector value = gather.gathered();
        u64 address = target + i32(opaque(u32(gather.position)));
        if (gather.writesAll() && tile < fullTiles) {
          store(address, value);
        } else {
          u32 range = opaque(gather.packed) >> 16;
          i32 end = ((tile < fullTiles ? band.tileRows : lastRows) - 1) * band.stride + band.width;
          storeRange(address, value, range & 0xFF, least<i32>(range >> 8, end - gather.position));
        }
      }
    }
    if (next >= tiles) return;
    barrier();
  }
}
