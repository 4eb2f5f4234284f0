// The unaligned-equal template: stage the inputs, then copy row by row, with no output tile. Rows are long, so an
// output vector has bytes of at most two rows. They are equally wide, so a division finds which.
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
  const ColumnGroup& group = tile.group;
  OutputRows output = tile.output();
  bool oneRun = tile.isOneRun();
  u32 items =
      oneRun ? (phaseOf(output.address) + output.bytes + VECTOR - 1) / VECTOR : output.count * group.vectors.value;
  ROLLED for (u32 item = threadIndex(); item < items; item += THREADS) {
    u32 outputRow = oneRun ? 0 : group.vectors.quotient(item);
    u64 start = output.at(outputRow, 0);
    i32 position = (item - outputRow * group.vectors.value) * VECTOR - phaseOf(start);
    i32 left = output.bytes - position;
    if (left <= 0) continue;
    u32 skipped = oneRun ? group.pitch.quotient(most(position, 0)) : 0, row = outputRow + skipped;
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
