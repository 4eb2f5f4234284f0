// The aligned template: each input's vectors land at their column of the output tile, which is then written out.
#include "concat/rectangles.cuh"

DEVICE Fetch landing(const Tile& tile, u32 slot) {
  Segment s = tile.segment(tile.owner(slot));
  u32 index = slot - s.firstSlot, row = SmallDivisor(s.slotsPerRow).quotient(index);
  u32 position = (index - row * s.slotsPerRow) * VECTOR;
  return {s.address + (tile.top + row) * s.stride + position,
          row < tile.rows ? tile.place() + row * tile.group.pitch.value + s.column + position : 0};
}

// CANN's rule looks at the widths alone, so under its plan the addresses may be odd.
DEVICE void landBytes(const Tile& tile) {
  ROLLED for (u32 slot = threadIndex(); slot < tile.group.slots; slot += THREADS) {
    Fetch vector = landing(tile, slot);
    ROLLED for (u32 i = 0; vector.place && i < VECTOR; i++)
      shared<u8>(vector.place + i) = load<u8>(vector.address + i);
  }
}

KERNEL(aligned, RectanglesLaunch, THREADS, 4) {
  forEachTile(
      launch, [](const Tile&) {},
      [&](const Tile& tile) {
        if (launch.unit == VECTOR) {
          stageSlots(threadIndex(), THREADS, tile.group.slots, [&](u32 slot) { return landing(tile, slot); });
        } else {
          landBytes(tile);
        }
        barrier();
        writeLines(tile.lines(), tile.group.vectors);
        barrier();
      });
}
