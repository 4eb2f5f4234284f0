// The scatter template, for unequal rows: stage, then scatter each input into the output tile. Narrow inputs go down
// their columns, a thread to each, and wide ones along their rows, by teams of lanes.
#include "concat/rectangles.cuh"

// The group's rowStep threads share a column, whose rows they take in turn.
DEVICE void scatterColumns(const Tile& tile, u32 unit) {
  const Group& group = tile.group;
  u32 place = tile.place(), parts = group.rowStep, rounds = tile.rows / parts, longer = tile.rows - rounds * parts;
  ROLLED for (u32 strand = threadIndex(); strand < parts * group.across.value; strand += THREADS) {
    u32 row = group.across.quotient(strand), index = strand - row * group.across.value, column = index * unit;
    Staged input = tile.staged(tile.owner(tile.firstColumnOwner() + index));
    moveStrand(unit, input.at(row, column), input.pitch * parts, place + row * group.pitch.value + column,
               group.pitch.value * parts, rounds + (row < longer));
  }
}

// A team has 2 to the power of the group's lead lanes.
DEVICE void scatterRows(const Tile& tile) {
  const Group& group = tile.group;
  Divisor tileRows = tile.launch.tileRows;
  u32 place = tile.place(), lane = threadIndex() & ((1 << group.lead) - 1);
  ROLLED for (u32 piece = threadIndex() >> group.lead; piece < group.segments * tileRows.value;
                  piece += THREADS >> group.lead) {
    u32 input = tileRows.quotient(piece), row = piece - input * tileRows.value;
    if (row >= tile.rows) continue;
    u32 column = tile.segment(input).column;
    shiftRow(Staged(tile.staged(input)).at(row, column), place + row * group.pitch.value + column,
             tile.segment(input).width, lane, 1 << group.lead);
  }
}

KERNEL(scatter, RectanglesLaunch, THREADS, 4) {
  u32 unit = least<u32>(launch.unit, 4);
  auto findColumns = [&](const Tile& tile) {
    if (tile.group.rowStep) tile.findOwners(tile.firstColumnOwner(), tile.group.across.value, &Segment::column, unit);
  };
  forEachTile(launch, findColumns, [&](const Tile& tile) {
    tile.stage(launch.byWords);
    if (tile.group.rowStep) {
      scatterColumns(tile, unit);
    } else {
      scatterRows(tile);
    }
    barrier();
    writeLines(tile.lines(), tile.group.vectors);
  });
}
