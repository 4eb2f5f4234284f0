package dev.tilework.internal.cpu.convert;

import dev.tilework.internal.cpu.tile.Passes;
import dev.tilework.internal.cpu.tile.Tile;
import dev.tilework.internal.cpu.walk.Dim;
import dev.tilework.internal.cpu.walk.Mover;
import dev.tilework.internal.cpu.walk.Task;
import dev.tilework.internal.move.Step;
import java.lang.foreign.MemorySegment;
import java.util.List;

/** Converts a plane a tile at a time: it loads the tile into arrays, runs each pass on it, and stores it. */
public final class TileMover implements Mover {
    /** Rows this long pay for their own tile, in which a scale then has one entry. */
    private static final int LONG_ROW = 128;

    private final Passes passes;
    private final Dim down;
    private final Dim along;
    private final int tileRows;
    private final int tileColumns;
    private final TileSide in;
    private final TileSide out;

    TileMover(List<Step> steps, Passes passes, Dim down, Dim along) {
        this.passes = passes;
        this.down = down;
        this.along = along;
        tileColumns = (int) Math.min(along.extent(), passes.elements());
        tileRows = tileColumns >= LONG_ROW && down.entry() != 0
                ? 1
                : (int) Math.min(down.extent(), passes.elements() / tileColumns);
        in = new TileSide(steps.getFirst().from(), down.source(), along.source(), tileRows, tileColumns, true);
        out = new TileSide(steps.getLast().to(), down.target(), along.target(), tileRows, tileColumns, false);
    }

    @Override
    public void move(
            Task task,
            MemorySegment source,
            long from,
            MemorySegment target,
            long to,
            long entry,
            long rows,
            long columns) {
        Tile tile = task.scratch().tile();
        // A tile that is narrower than planned has another pitch, which a move by columns would not know.
        int height = columns < tileColumns && tileColumns < TileSide.NARROW ? 1 : tileRows;
        for (long row = 0; row < rows; row += height) {
            for (long column = 0; column < columns; column += tileColumns) {
                int high = (int) Math.min(height, rows - row);
                int wide = (int) Math.min(tileColumns, columns - column);
                tile.shape(high, wide);
                tile.entries(entry + row * down.entry() + column * along.entry(), down.entry(), along.entry());
                in.move(tile, high, wide, source, from + row * down.source() + column * along.source());
                passes.run(tile, task.arguments());
                out.move(tile, high, wide, target, to + row * down.target() + column * along.target());
            }
        }
    }
}
