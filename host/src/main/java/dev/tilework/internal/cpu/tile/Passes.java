package dev.tilework.internal.cpu.tile;

import dev.tilework.internal.move.RunArguments;
import dev.tilework.internal.move.Step;
import dev.tilework.internal.number.ElementType;
import dev.tilework.internal.number.NdtriTables;
import java.lang.foreign.MemorySegment;
import java.util.ArrayList;
import java.util.List;

/** A chain of steps, as passes over a tile. */
public final class Passes {
    private final Tile.Pass[] passes;
    private final int elements;
    private final List<Step> steps;

    /**
     * A first or last pass that only moves bits between arrays is skipped: the load or the store uses the other array.
     * Null if there is none.
     */
    private final Tile.Reinterpret input;

    private final Tile.Reinterpret output;

    public Passes(List<Step> steps) {
        this.steps = steps;
        List<Tile.Pass> all = new ArrayList<>();
        int fewest = Tile.ELEMENTS;
        for (int i = 0; i < steps.size(); i++) {
            Step step = steps.get(i);
            boolean joinsNext = joinsScale(i);
            ElementType joined = joinsScale(i - 1) ? steps.get(i - 1).from() : null;
            boolean wide = Math.max(step.from().bits(), step.to().bits()) == 64;
            fewest = Math.min(fewest, Tile.ELEMENTS / (!wide ? 1 : step instanceof Step.Ndtri ? 4 : 2));
            switch (step) {
                case Step.Cast _ when joinsNext -> {}
                case Step.Cast cast -> CastPasses.add(all, cast.from(), cast.to());
                case Step.Scale scale when joined != null -> all.add(new ScalePass(scale, joined));
                case Step.Scale scale ->
                    addWidened(
                            all,
                            scale.from(),
                            new ScalePass(scale, scale.isWide() ? scale.from() : ElementType.FLOAT32));
                case Step.Clamp clamp -> addWidened(all, clamp.from(), Clamping.of(clamp));
                case Step.Round round -> addWidened(all, round.from(), Clamping.rounding(round.from()));
                case Step.Ndtri ndtri -> all.add(ndtri(ndtri.from()));
            }
        }
        input = !all.isEmpty() && all.getFirst() instanceof Tile.Reinterpret first ? first : null;
        output = !all.isEmpty() && all.getLast() instanceof Tile.Reinterpret last ? last : null;
        passes = all.subList(input == null ? 0 : 1, all.size() - (output == null ? 0 : 1))
                .toArray(new Tile.Pass[0]);
        elements = fewest;
    }

    /** Null if there are no steps, which callers take to mean a plain copy. */
    public static Passes orNull(List<Step> steps) {
        return steps.isEmpty() ? null : new Passes(steps);
    }

    /** Whether a step is a cast that is fused into the pass of the scale after it. */
    private boolean joinsScale(int index) {
        return index >= 0
                && index + 1 < steps.size()
                && steps.get(index) instanceof Step.Cast cast
                && steps.get(index + 1) instanceof Step.Scale scale
                && scale.entries() > 1
                && cast.from().kind() == ElementType.NumberKind.SIGNED
                && cast.from().bits() > Byte.SIZE
                && cast.to().bits() >= Float.SIZE;
    }

    /** Adds a pass that works on floats, doubles or longs, with the casts to that type and back. */
    private static void addWidened(List<Tile.Pass> all, ElementType type, Tile.Pass pass) {
        ElementType computed =
                type.format() == null ? ElementType.INT64 : type.bits() == Long.SIZE ? type : ElementType.FLOAT32;
        CastPasses.add(all, type, computed);
        all.add(pass);
        CastPasses.add(all, computed, type);
    }

    private static Tile.Pass ndtri(ElementType type) {
        if (type.bits() > 16) {
            return type.bits() == 32 ? FloatNdtri::apply : DoubleNdtri::apply;
        }
        short[] table = NdtriTables.of(type.format());
        return (tile, count) -> {
            for (int i = 0; i < count; i++) {
                tile.shorts[i] = table[tile.shorts[i] & (table.length - 1)];
            }
        };
    }

    /** Null unless a scale with several entries is the only pass. */
    public ScalePass onlyScale() {
        boolean alone = passes.length == 1
                && input == null
                && output == null
                && steps.getLast().entries() > 1;
        return alone && passes[0] instanceof ScalePass scale ? scale : null;
    }

    /** Whether the elements fill whole bytes, both before and after the steps. */
    public boolean hasWholeBytes() {
        return Math.min(steps.getFirst().from().bits(), steps.getLast().to().bits()) >= Byte.SIZE;
    }

    public List<Step> steps() {
        return steps;
    }

    /** How many elements a tile should have, so that the arrays of these passes fit the first-level cache. */
    public int elements() {
        return elements;
    }

    /** Where to load the elements, which have this type. */
    public MemorySegment input(Tile tile, ElementType type) {
        return input == null ? tile.memory(type) : tile.memories[input.to()];
    }

    /**
     * Runs the passes, and returns the memory that holds the results. {@code loaded} is true if the elements were put
     * in {@link #input}, and false if they are in their type's own array.
     */
    public MemorySegment run(Tile tile, RunArguments arguments, boolean loaded, ElementType result) {
        tile.arguments = arguments;
        if (input != null && !loaded) {
            input.run(tile, tile.count());
        }
        for (Tile.Pass pass : passes) {
            pass.run(tile, tile.count());
        }
        return output == null ? tile.memory(result) : tile.memories[output.from()];
    }
}
