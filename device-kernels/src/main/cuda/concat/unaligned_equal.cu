// The unaligned-equal template: stage, then copy row by row. Rows are long, so an output vector has bytes of at most
// two, and they are equal, so a division finds them. It needs no output tile.
#include "concat/rectangles.cuh"

DEVICE Vector readUnaligned(u32 offset) {
  u32 words[5];
  UNROLLED for (u32 j = 0; j < 5; j++)
    words[j] = shared<u32>((offset & ~3u) + 4 * j);
  Vector v;
  EACH_WORD (j) v.word[j] = funnelRight(words[j], words[j + 1], 8 * offset);
  return v;
}

// The first `bytes` of one vector, and the rest of the other.
DEVICE Vector spliced(Vector first, const Vector& second, u32 bytes) {
  EACH_WORD (j) {
    u32 rest = u32(~0ull << 8 * least(most(i32(bytes - 4 * j), 0), 4));
    first.word[j] ^= (first.word[j] ^ second.word[j]) & rest;
  }
  return first;
}

DEVICE void copyRows(const Tile& tile) {
  const Group& group = tile.group;
  Lines lines = tile.lines();
  bool oneRun = tile.isOneRun();
  u32 slots = oneRun ? (phaseOf(lines.address) + lines.bytes + VECTOR - 1) / VECTOR : lines.count * group.vectors.value;
  ROLLED for (u32 slot = threadIndex(); slot < slots; slot += THREADS) {
    u32 line = oneRun ? 0 : group.vectors.quotient(slot);
    u64 start = lines.at(line, 0);
    i32 position = (slot - line * group.vectors.value) * VECTOR - phaseOf(start);
    i32 left = lines.bytes - position;
    if (left <= 0) continue;
    u32 skipped = oneRun ? group.pitch.quotient(most(position, 0)) : 0, row = line + skipped;
    i32 column = position - skipped * group.width;
    u32 input = group.across.quotient(most(column, 0) + group.lead);
    i32 own = (input + 1) * group.across.value - group.lead - column;
    Vector value = readUnaligned(Staged(tile.staged(input)).at(row, column));
    if (own < least<i32>(left, VECTOR)) {
      if (++input == group.segments) input = 0, row++, column -= group.width;
      value = spliced(value, readUnaligned(Staged(tile.staged(input)).at(row, column)), own);
    }
    storeRange(start + position, value, -position, left);
  }
}

KERNEL(unaligned_equal, RectanglesLaunch, THREADS, 4) {
  forEachTile(
      launch, [](const Tile&) {},
      [](const Tile& tile) {
        tile.stage(false);
        copyRows(tile);
        barrier();
      });
}
