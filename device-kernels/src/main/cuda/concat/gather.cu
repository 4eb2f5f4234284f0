// The gather template, for equal, narrow rows: stage, then gather by an index that is built once. A thread keeps to one
// word of a few rows' pattern, and holds in registers where each unit of that word comes from.
#include "concat/rectangles.cuh"

// Where a byte of the output tile is staged, and the pitch there. The gap between two rows repeats a row's last unit.
template <u32 UNIT>
DEVICE Staged sourceOf(const Tile& tile, u32 offset) {
  const Group& group = tile.group;
  u32 row = group.pitch.quotient(offset), column = least(offset - row * group.pitch.value, group.width - UNIT);
  Staged input = tile.staged(group.across.quotient(column + group.lead));
  return {input.at(row, column), input.pitch};
}

template <u32 UNIT>
DEVICE void gatherWords(const Tile& tile) {
  constexpr u32 UNITS = 4 / UNIT;
  const Group& group = tile.group;
  u32 place = tile.place(), bytes = (tile.rows - 1) * group.pitch.value + group.width;
  u32 head = least((0 - place) & 3, bytes), tail = bytes - (bytes - head) % 4, step = group.rowStep * group.pitch.value;
  ROLLED for (u32 first = head + 4 * threadIndex(); first < least(head + step, tail); first += 4 * THREADS) {
    u32 index[UNITS], steps[UNITS];
    UNROLLED for (u32 i = 0; i < UNITS; i++) {
      Staged source = sourceOf<UNIT>(tile, first + i * UNIT);
      index[i] = opaque(sharedAddress(source.origin)), steps[i] = opaque(source.pitch * group.rowStep);
    }
    u32 to = sharedAddress(place + first), end = sharedAddress(place + tail);
    ROLLED do {
      u32 units[UNITS];
      UNROLLED for (u32 i = 0; i < UNITS; i++)
        units[i] = readShared<UNIT>(index[i]), index[i] += steps[i];
      if constexpr (UNIT == 1)
        units[0] = permuteBytes(units[0], units[1], 0x40), units[1] = permuteBytes(units[2], units[3], 0x40);
      writeShared<4>(to, UNIT == 4 ? units[0] : permuteBytes(units[0], units[1 % UNITS], 0x5410));
    } while ((to += step) < end);
  }
  u32 loose = threadIndex() * UNIT < head ? threadIndex() * UNIT : tail + threadIndex() * UNIT - head;
  if (UNIT < 4 && loose < bytes) {
    writeShared<UNIT>(sharedAddress(place + loose),
                      readShared<UNIT>(sharedAddress(sourceOf<UNIT>(tile, loose).origin)));
  }
}

KERNEL(gather, RectanglesLaunch, THREADS, 4) {
  forEachTile(
      launch, [](const Tile&) {},
      [&](const Tile& tile) {
        tile.stage(launch.byWords);
        if (launch.unit >= 4) {
          gatherWords<4>(tile);
        } else if (launch.unit == 2) {
          gatherWords<2>(tile);
        } else {
          gatherWords<1>(tile);
        }
        barrier();
        writeLines(tile.lines(), tile.group.vectors);
      });
}
