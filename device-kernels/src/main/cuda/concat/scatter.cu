// The scatter template, for unequal rows: stage, then scatter each input into the output tile. Narrow inputs go down
// their columns, a thread to each, and wide ones along their rows, by teams of lanes.
#include "concat/rectangles.cuh"

// Each column is shared by group.rowStep threads, which take its rows in turn.
DEVICE void scatterColumns(const Tile& tile, u32 elementBytes) {
  const ColumnGroup& group = tile.group;
  u32 place = tile.place(), parts = group.rowStep, rounds = tile.rows / parts, longer = tile.rows - rounds * parts;
  ROLLED for (u32 task = threadIndex(); task < parts * group.across.value; task += THREADS) {
    u32 row = group.across.quotient(task), index = task - row * group.across.value, column = index * elementBytes;
    Staged input = tile.staged(tile.owner(tile.firstColumnOwner() + index));
    moveColumn(elementBytes, input.at(row, column), input.pitch * parts, place + row * group.pitch.value + column,
               group.pitch.value * parts, rounds + (row < longer));
  }
}

// Each row is moved by a team of 2^group.lead lanes.
DEVICE void scatterRows(const Tile& tile) {
  const ColumnGroup& group = tile.group;
  Divisor tileRows = tile.launch.tileRows;
  u32 place = tile.place(), lane = threadIndex() & ((1 << group.lead) - 1);
  ROLLED for (u32 inputRow = threadIndex() >> group.lead; inputRow < group.segments * tileRows.value;
                  inputRow += THREADS >> group.lead) {
    u32 input = tileRows.quotient(inputRow), row = inputRow - input * tileRows.value;
    if (row >= tile.rows) continue;
    u32 column = tile.segment(input).column;
    shiftRow(Staged(tile.staged(input)).at(row, column), place + row * group.pitch.value + column,
             tile.segment(input).width, lane, 1 << group.lead);
  }
}

KERNEL(scatter, RectanglesLaunch, THREADS, 4) {
  u32 elementBytes = least<u32>(launch.elementBytes, 4);
  auto findColumns = [&](const Tile& tile) {
    if (tile.group.rowStep)
      tile.findOwners(tile.firstColumnOwner(), tile.group.across.value, &Segment::column, elementBytes);
  };
  forEachTile(launch, findColumns, [&](const Tile& tile) {
    tile.stage(launch.byWords);
    if (tile.group.rowStep) {
      scatterColumns(tile, elementBytes);
    } else {
      scatterRows(tile);
    }
    barrier();
    writeRows(tile.output(), tile.group.vectors);
  });
}
