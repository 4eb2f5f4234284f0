// The gather template, for equal, narrow rows. The inputs are staged in shared memory. A thread then builds one word of
// the output tile, and the same word every few rows below, so it works out the sources of that word only once.
#include "concat/rectangles.cuh"

// Where a byte of the output tile is staged, and the pitch there. The gap between two rows repeats a row's last
// element.
template <u32 BYTES>
DEVICE Staged sourceOf(const Tile& tile, u32 offset) {
  const ColumnGroup& group = tile.group;
  u32 row = group.pitch.quotient(offset), column = least(offset - row * group.pitch.value, group.width - BYTES);
  Staged input = tile.staged(group.across.quotient(column + group.lead));
  return {input.at(row, column), input.pitch};
}

template <u32 BYTES>
DEVICE void gatherWords(const Tile& tile) {
  constexpr u32 PER_WORD = 4 / BYTES;
  const ColumnGroup& group = tile.group;
  u32 place = tile.place(), bytes = (tile.rows - 1) * group.pitch.value + group.width;
  u32 head = least((0 - place) & 3, bytes), tail = bytes - (bytes - head) % 4, step = group.rowStep * group.pitch.value;
  ROLLED for (u32 first = head + 4 * threadIndex(); first < least(head + step, tail); first += 4 * THREADS) {
    u32 index[PER_WORD], steps[PER_WORD];
    UNROLLED for (u32 i = 0; i < PER_WORD; i++) {
      Staged source = sourceOf<BYTES>(tile, first + i * BYTES);
      index[i] = opaque(sharedAddress(source.origin)), steps[i] = opaque(source.pitch * group.rowStep);
    }
    u32 to = sharedAddress(place + first), end = sharedAddress(place + tail);
    ROLLED do {
      u32 elements[PER_WORD];
      UNROLLED for (u32 i = 0; i < PER_WORD; i++)
        elements[i] = readShared<BYTES>(index[i]), index[i] += steps[i];
      if constexpr (BYTES == 1)
        elements[0] = permuteBytes(elements[0], elements[1], 0x40),
        elements[1] = permuteBytes(elements[2], elements[3], 0x40);
      writeShared<4>(to, BYTES == 4 ? elements[0] : permuteBytes(elements[0], elements[1 % PER_WORD], 0x5410));
    } while ((to += step) < end);
  }
  u32 loose = threadIndex() * BYTES < head ? threadIndex() * BYTES : tail + threadIndex() * BYTES - head;
  if (BYTES < 4 && loose < bytes) {
    writeShared<BYTES>(sharedAddress(place + loose),
                       readShared<BYTES>(sharedAddress(sourceOf<BYTES>(tile, loose).origin)));
  }
}

KERNEL(gather, RectanglesLaunch, THREADS, 4) {
  forEachTile(
      launch, [](const Tile&) {},
      [&](const Tile& tile) {
        tile.stage(launch.byWords);
        if (launch.elementBytes >= 4) {
          gatherWords<4>(tile);
        } else if (launch.elementBytes == 2) {
          gatherWords<2>(tile);
        } else {
          gatherWords<1>(tile);
        }
        barrier();
        writeRows(tile.output(), tile.group.vectors);
      });
}
