// Pads in output order, for rows that are too short to move as separate runs.
#include "pad.cuh"

// Every vector is all input or all fill. The innermost axis and all strides count vectors.
KERNEL(pad_aligned, PadLaunch, THREADS, 6) {
  u32 first = blockIndex() * CHUNK_SLOTS + threadIndex();
  Walk<u32> walks[SLOTS];
  EACH_SLOT (k) walks[k] = {first + k * THREADS, 0, 0};
  // A vector past the end is past the outermost axis's input too.
  walkAxes(launch, 0, launch.rank, walks);
  Vector values[SLOTS];
  EACH_SLOT (k) {
    values[k] =
        walks[k].inside() ? load<Vector>(launch.source + i64(i32(walks[k].offset)) * i32(VECTOR)) : launch.fill();
  }
  u64 target = opaque(launch.target + u64(first) * VECTOR);
  EACH_SLOT (k) {
    if (first + k * THREADS < launch.count) store(target + k * THREADS * VECTOR, values[k]);
  }
}

// The tile starts with a spare vector, for the bytes that a load brings from before its row.
constexpr u32 SHIFTED_BYTES = CHUNK_BYTES + 128;

// Merges the bytes [from, to) of a vector into the tile at any offset. The tile holds data xor fill, so it starts as
// zeros, and neighbours that share a word can each or their part in.
DEVICE void merge(u32 offset, const Vector& value, const Vector& fill, i32 from, i32 to) {
  u32 wanted = (1u << least(to, i32(VECTOR))) - (1u << most(from, 0));
  u32 previous = 0;
  UNROLLED for (u32 j = 0; j <= 4; j++) {
    u32 mask = ((wanted >> 4 * j & 15) * 0x00204081 & 0x01010101) * 0xFF;
    u32 word = j < 4 ? (value.word[j % 4] ^ fill.word[j % 4]) & mask : 0;
    sharedOr((offset & ~3u) + 4 * j, funnelLeft(previous, word, 8 * offset));
    previous = word;
  }
}

// A block makes one tile of whole output rows. Each slot is an aligned vector of an input row.
KERNEL(pad_shifted, PadLaunch, THREADS, 4) {
  Axis row = launch.axes[0];
  u32 firstRow = blockIndex() * launch.tileRows, rows = least(launch.tileRows, launch.count - firstRow);
  u64 target = launch.target + u64(firstRow) * row.extent.value;
  u32 offsets[SLOTS];
  i32 positions[SLOTS];
  Walk<u64> walks[SLOTS];
  EACH_SLOT(k) {
    u32 slot = k * THREADS + threadIndex(), tileRow = launch.split.quotient(slot);
    walks[k] = {firstRow + tileRow, launch.source, i32(rows - 1 - tileRow)};
    positions[k] = opaque((slot - tileRow * launch.split.value) * VECTOR);
    offsets[k] = opaque(VECTOR + phaseOf(target) + row.before + tileRow * row.extent.value);
  }
  walkAxes(launch, 1, launch.rank, walks);
  Vector values[SLOTS] = {};
  bool inside[SLOTS];
  EACH_SLOT(k) {
    positions[k] = opaque(positions[k] - phaseOf(walks[k].offset));
    inside[k] = walks[k].inside() && positions[k] < i32(row.kept);
    if (inside[k]) values[k] = loadWithin(walks[k].offset + positions[k], launch.low, launch.high, {});
  }
  UNROLLED for (u32 k = 0; k <= SLOTS; k++) {
    u32 offset = (k * THREADS + threadIndex()) * VECTOR;
    if (k < SLOTS || offset < SHIFTED_BYTES) shared<Vector>(offset) = {};
  }
  barrier();
  Vector fill = launch.fill();
  EACH_SLOT(k) {
    if (inside[k]) merge(offsets[k] + positions[k], values[k], fill, -positions[k], row.kept - positions[k]);
  }
  barrier();
  i32 bytes = rows * row.extent.value;
  EACH_SLOT(k) {
    u32 offset = (k * THREADS + threadIndex()) * VECTOR;
    i32 position = offset - phaseOf(target);
    if (position >= bytes) break;
    Vector value = shared<Vector>(VECTOR + offset);
    EACH_WORD(j) value.word[j] ^= fill.word[j];
    storeRange(target + position, value, -position, bytes - position);
  }
}
