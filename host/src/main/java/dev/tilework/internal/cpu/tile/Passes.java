package dev.tilework.internal.cpu.tile;

import dev.tilework.internal.move.RunArguments;
import dev.tilework.internal.move.Step;
import java.util.ArrayList;
import java.util.List;

/** A chain of steps, as passes over a tile. */
public final class Passes {
    private final Tile.Pass[] passes;
    private final int elements;
    private final List<Step> steps;

    public Passes(List<Step> steps) {
        this.steps = steps;
        List<Tile.Pass> all = new ArrayList<>();
        int fewest = Tile.ELEMENTS;
        for (Step step : steps) {
            boolean wide = Math.max(step.from().bits(), step.to().bits()) == 64;
            fewest = Math.min(
                    fewest, !wide ? Tile.ELEMENTS : step instanceof Step.Ndtri ? Tile.ELEMENTS / 4 : Tile.ELEMENTS / 2);
            all.addAll(
                    switch (step) {
                        case Step.Cast cast -> CastPasses.of(cast.from(), cast.to());
                        case Step.Scale scale -> ScalePasses.of(scale);
                        case Step.Ndtri ndtri -> NdtriPasses.of(ndtri.from());
                    });
        }
        passes = all.toArray(new Tile.Pass[0]);
        elements = fewest;
    }

    public List<Step> steps() {
        return steps;
    }

    /** How many elements a tile should have, so that the arrays of these passes fit the first-level cache. */
    public int elements() {
        return elements;
    }

    public void run(Tile tile, RunArguments arguments) {
        tile.arguments = arguments;
        for (Tile.Pass pass : passes) {
            pass.run(tile, tile.rows * tile.columns);
        }
    }
}
