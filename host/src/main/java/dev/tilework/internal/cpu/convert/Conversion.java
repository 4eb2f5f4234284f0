package dev.tilework.internal.cpu.convert;

import dev.tilework.internal.cpu.tile.Passes;
import dev.tilework.internal.cpu.walk.Dim;
import dev.tilework.internal.cpu.walk.Mover;
import dev.tilework.internal.cpu.walk.Nest;
import dev.tilework.internal.cpu.walk.Tiler;
import dev.tilework.internal.cpu.walk.Walk;
import dev.tilework.internal.move.Step;
import java.util.List;

/** Picks the movers for one chain of steps. The regions of a move that have the same steps share one of these. */
public final class Conversion {
    /** Starting a table's loop takes as long as the passes take for this many steps of one element. */
    private static final int MIN_STEPS_SAVED = 80;

    private final List<Step> steps;
    private final Passes passes;

    public Conversion(List<Step> steps) {
        this.steps = steps;
        passes = new Passes(steps);
    }

    public Walk walk(Tiler tiles) {
        Nest nest = tiles.nest();
        int along = tiles.loopDim(-1);
        if (looksUp(nest, nest.dim(along))) {
            return tiles.walk(-1, along, new TableMover(steps, passes, nest.dim(along)));
        }
        // A tile's rows follow the dim that is closest in the target, wherever the tiler has put it.
        along = nest.last();
        for (int dim = tiles.split(); dim < nest.last(); dim++) {
            along = nest.dim(dim).target() < nest.dim(along).target() ? dim : along;
        }
        int down = tiles.loopDim(along);
        return tiles.walk(down, along, new TileMover(steps, passes, nest.dim(down), nest.dim(along)));
    }

    private boolean looksUp(Nest nest, Dim along) {
        return along.entry() == 0
                && along.extent() * steps.size() >= MIN_STEPS_SAVED
                && Tables.pay(steps, nest.region().size());
    }

    /** A mover for a plane of any strides. */
    public Mover mover(Dim down, Dim along) {
        return new TileMover(steps, passes, down, along);
    }
}
