package dev.tilework.internal.cpu;

import static java.lang.Math.ceilDiv;

import dev.tilework.internal.backend.Plan;
import dev.tilework.internal.backend.Template;
import dev.tilework.internal.move.Move;
import dev.tilework.internal.move.Region;
import java.util.List;

/**
 * Regions that interleave in short output rows, of which some have steps. A task takes a band of rows, and writes all regions
 * into one tile of it while that is in the cache.
 */
public record ConvertRowsLoop(List<Region> regions, List<Mover> movers, long tileRows, long rowsPerTask)
        implements Loop {
    /** A tile stays in the second-level cache, and is tall enough that a column of one element pays for its loops' start. */
    private static final int TILE_BYTES = 128 << 10;

    static boolean fits(Move move) {
        Region first = move.regions().getFirst();
        for (Region region : move.regions()) {
            if (region.rank() == 0
                    || region.target() != first.target()
                    || region.extent(0) != first.extent(0)
                    || rowBytes(region) != rowBytes(first)
                    || Math.abs(start(region) - start(first)) >= rowBytes(first)) {
                return false;
            }
        }
        return move.regions().size() > 1 && rowBytes(first) <= TILE_BYTES / 16;
    }

    private static long rowBytes(Region region) {
        return region.targetBytes(region.targetStride(0));
    }

    private static long start(Region region) {
        return region.targetBytes(region.targetOffset());
    }

    static Plan<Loop> plan(Move move, CpuPolicy policy) {
        Region first = move.regions().getFirst();
        long rowsPerTask = ceilDiv(first.extent(0), policy.shares(Mover.cost(move)));
        long tileRows = Math.min(TILE_BYTES / rowBytes(first), rowsPerTask);
        Loop loop = new ConvertRowsLoop(move.regions(), Mover.of(move.regions()), tileRows, rowsPerTask);
        return new Plan<>(
                Template.CONVERT, loop, ceilDiv(first.extent(0), rowsPerTask), 1, (int) (tileRows * rowBytes(first)));
    }

    @Override
    public void run(int index, Task task) {
        long rows = regions.getFirst().extent(0);
        long end = Math.min((index + 1) * rowsPerTask, rows);
        for (long row = index * rowsPerTask; row < end; row += tileRows) {
            for (int i = 0; i < regions.size(); i++) {
                Region region = regions.get(i);
                movers.get(i)
                        .move(tileRows == rows ? region : region.narrow(0, row, Math.min(tileRows, end - row)), task);
            }
        }
    }

    @Override
    public String toString() {
        return regions.size() + " regions side by side, in tiles of " + tileRows + " rows";
    }
}
