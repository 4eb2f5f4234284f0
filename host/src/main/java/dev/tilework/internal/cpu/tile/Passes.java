package dev.tilework.internal.cpu.tile;

import dev.tilework.internal.move.RunArguments;
import dev.tilework.internal.move.Step;
import dev.tilework.internal.number.ElementType;
import dev.tilework.internal.number.NdtriTables;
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
            fewest = Math.min(fewest, Tile.ELEMENTS / (!wide ? 1 : step instanceof Step.Ndtri ? 4 : 2));
            switch (step) {
                case Step.Cast cast -> CastPasses.add(all, cast.from(), cast.to());
                case Step.Scale scale
                when scale.isWide() ->
                    all.add((tile, count) ->
                            TileScale.doubles(scale.scaling(tile.arguments).doubleParts(), tile, count));
                case Step.Scale scale -> {
                    CastPasses.add(all, scale.from(), ElementType.FLOAT32);
                    all.add((tile, count) ->
                            TileScale.floats(scale.scaling(tile.arguments).floatParts(), tile, count));
                    CastPasses.add(all, ElementType.FLOAT32, scale.from());
                }
                case Step.Ndtri(ElementType type)
                when type.bits() == 16 -> {
                    short[] table = NdtriTables.of(type.format());
                    all.add((tile, count) -> lookUp(table, tile.shorts, count));
                }
                case Step.Ndtri(ElementType type) ->
                    all.add(type.bits() == 32 ? FloatNdtri::apply : DoubleNdtri::apply);
            }
        }
        passes = all.toArray(new Tile.Pass[0]);
        elements = fewest;
    }

    private static void lookUp(short[] table, short[] codes, int count) {
        for (int i = 0; i < count; i++) {
            codes[i] = table[codes[i] & (table.length - 1)];
        }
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
