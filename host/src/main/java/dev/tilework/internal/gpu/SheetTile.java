package dev.tilework.internal.gpu;

import static java.lang.Math.ceilDiv;

import dev.tilework.internal.move.Region;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;

/**
 * Shapes the tile of some {@link Cells}. It doubles along whichever loop then wastes the least, until it is full.
 */
final class SheetTile {
    /** Each source needs a warp. */
    private static final int MAX_SOURCES = Geometry.THREADS / Geometry.WARP;

    /** Four blocks fit an H100's multiprocessor, and one fits every GPU's. */
    private static final int SHARED_BYTES = (56 << 10) - Sheet.FIRST_PLACE;

    /** A larger tile saves instructions, but not enough to pay for losing the alignment of its lines. */
    private static final double TOLERATED_WASTE = 0.03;

    /** Smaller tiles take more instructions, so one more along a loop must save this much traffic. */
    private static final double OVERLAP_WORTH_A_TILE = 0.15;

    final Cells cells;

    /** The target, and then the sources. */
    final List<Side> operands;

    /** The turns of each outer loop in a tile. */
    final long[] sides;

    Window[] windows;
    private long limit = 2 * GpuPolicy.MAX_TILE_BYTES;

    private SheetTile(Cells cells, int[] phases) {
        this.cells = cells;
        operands = Side.of(cells, phases);
        sides = new long[cells.depth()];
        Arrays.fill(sides, 1);
    }

    /** A tile whose two sides have about this size on average, or of one cell if that is more. */
    static Optional<SheetTile> of(Cells cells, int[] phases, int bytes) {
        SheetTile tile = new SheetTile(cells, phases);
        if (tile.operands.size() > 1 + MAX_SOURCES || !tile.fits()) {
            return Optional.empty();
        }
        tile.limit = Math.max(2L * bytes, moved(tile.windows));
        int frozen = 0;
        for (int loop; (loop = tile.nextLoop(frozen)) >= 0; ) {
            if (!tile.grow(loop)) {
                // At once, so that the other loops can grow into the room that this frees.
                tile.evenOut(loop);
                frozen |= 1 << loop;
            }
        }
        for (int loop = 0; loop < tile.sides.length; loop++) {
            if ((frozen & (1 << loop)) == 0) {
                tile.evenOut(loop);
            }
        }
        return Optional.of(tile);
    }

    private long extent(int loop) {
        return cells.outer(loop).extent();
    }

    /** The open loop that, doubled, would waste the least for what the tile then holds; or -1. */
    private int nextLoop(int frozen) {
        int best = -1;
        double least = Double.MAX_VALUE;
        for (int loop = sides.length - 1; loop >= 0; loop--) {
            long side = sides[loop];
            if (side < extent(loop) && (frozen & (1 << loop)) == 0) {
                sides[loop] = Math.min(2 * side, extent(loop));
                double cost = 0;
                for (Side operand : operands) {
                    Window window = operand.window(sides);
                    // A line costs instructions even if it wastes no sector.
                    cost += window == null
                            ? Double.POSITIVE_INFINITY
                            : window.sectorBytes() + window.lines() * Geometry.VECTOR;
                }
                cost *= (double) side / sides[loop];
                sides[loop] = side;
                best = cost < least ? loop : best;
                least = Math.min(cost, least);
            }
        }
        return best;
    }

    /** Doubles a side or, failing that, takes what more fits. Returns whether it doubled. */
    private boolean grow(int loop) {
        long side = sides[loop];
        if (trySide(loop, Math.min(2 * side, extent(loop)))) {
            return true;
        }
        for (long more = side / 2; more >= Math.max(side / 8, 1); more /= 2) {
            long before = sides[loop];
            double waste = traffic() / overlap();
            if (trySide(loop, Math.min(before + more, extent(loop)))
                    && traffic() / overlap() > waste + TOLERATED_WASTE) {
                boolean _ = trySide(loop, before);
            }
        }
        return false;
    }

    /** The last tile overlaps the one before it. Sides that are just long enough for the count of tiles make that small. */
    private void evenOut(int loop) {
        long tiles = ceilDiv(extent(loop), sides[loop]);
        for (int more = 0; more <= 1 && tiles > 1; more++) {
            long side = sides[loop];
            double traffic = traffic();
            if (trySide(loop, ceilDiv(extent(loop), tiles + more))
                    && traffic() > traffic - more * OVERLAP_WORTH_A_TILE) {
                boolean _ = trySide(loop, side);
            }
        }
    }

    /** What the tiles hold, over what there is. */
    private double overlap() {
        double overlap = 1;
        for (int loop = 0; loop < sides.length; loop++) {
            overlap *= (double) ceilDiv(extent(loop), sides[loop]) * sides[loop] / extent(loop);
        }
        return overlap;
    }

    private boolean trySide(int loop, long side) {
        long before = sides[loop];
        sides[loop] = side;
        if (fits()) {
            return true;
        }
        sides[loop] = before;
        return false;
    }

    /** Takes the windows of the present sides, if they fit. */
    private boolean fits() {
        Window[] tried = new Window[operands.size()];
        long shared = 0;
        for (int i = 0; i < tried.length; i++) {
            tried[i] = operands.get(i).window(sides);
            if (tried[i] == null) {
                return false;
            }
            shared += tried[i].sharedBytes();
        }
        boolean fits = shared <= SHARED_BYTES && moved(tried) <= limit;
        windows = fits ? tried : windows;
        return fits;
    }

    private static long moved(Window[] all) {
        long bytes = 0;
        for (Window window : all) {
            bytes += window.lines() * window.bytes();
        }
        return bytes;
    }

    long tiles() {
        long tiles = 1;
        for (int loop = 0; loop < sides.length; loop++) {
            tiles *= ceilDiv(extent(loop), sides[loop]);
        }
        return tiles;
    }

    /** The bytes of sectors that the tiles touch, over those that the members need. */
    double traffic() {
        double touched = 0;
        for (Window window : windows) {
            touched += window.sectorBytes();
        }
        double needed = 0;
        for (Member member : cells.members()) {
            Region region = member.region();
            needed += region.targetBytes(region.size()) + (region.isFill() ? 0 : region.sourceBytes(region.size()));
        }
        return touched * tiles() / needed;
    }
}
