// The aligned template: each input's vectors land at their column of the output tile, which is then written out.
#include "concat/rectangles.cuh"

DEVICE Fetch landing(const Tile& tile, u32 item) {
  Segment s = tile.segment(tile.owner(item));
  u32 index = item - s.firstItem, row = SmallDivisor(s.itemsPerRow).quotient(index);
  u32 position = (index - row * s.itemsPerRow) * VECTOR;
  return {s.address + (tile.top + row) * s.stride + position,
          row < tile.rows ? tile.place() + row * tile.group.pitch.value + s.column + position : 0};
}

// CANN's rule looks at the widths alone, so under its plan the addresses may be odd.
DEVICE void landBytes(const Tile& tile) {
  ROLLED for (u32 item = threadIndex(); item < tile.group.items; item += THREADS) {
    Fetch vector = landing(tile, item);
    ROLLED for (u32 i = 0; vector.place && i < VECTOR; i++)
      shared<u8>(vector.place + i) = load<u8>(vector.address + i);
  }
}

KERNEL(aligned, RectanglesLaunch, THREADS, 4) {
  forEachTile(
      launch, [](const Tile&) {},
      [&](const Tile& tile) {
        if (launch.elementBytes == VECTOR) {
          stageItems(threadIndex(), THREADS, tile.group.items, [&](u32 item) { return landing(tile, item); });
        } else {
          landBytes(tile);
        }
        barrier();
        writeRows(tile.output(), tile.group.vectors);
        barrier();
      });
}
