package dev.tilework.internal.cpu.tile;

import dev.tilework.internal.number.ElementType;
import dev.tilework.internal.number.FloatFormat;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/** Passes from float64 to the other real types. */
final class DoublePasses {
    /** All but the 13 leading bits of a mantissa, which are two more than float16 has. */
    private static final long DROPPED = (1L << 40) - 1;

    private DoublePasses() {}

    static List<Tile.Pass> fromDoubles(ElementType to) {
        List<Tile.Pass> passes = new ArrayList<>();
        Optional<List<Tile.Pass>> fromFloats = FloatPasses.fromFloats(to);
        if (to.format() != null && to.bits() >= 32) {
            return to.bits() == 64 ? List.of() : List.of(DoublePasses::toFloats);
        } else if (to.kind() == ElementType.Kind.BOOL) {
            passes.addAll(List.of(Tile::doublesToBits, DoublePasses::dropSigns));
            passes.addAll(IntegerPasses.fromLongs(to));
        } else if (to.isExactInInt()) {
            passes.add(DoublePasses::toInts);
            passes.addAll(FloatPasses.saturateInts(to));
        } else if (to.isExactInLong()) {
            passes.add(DoublePasses::toLongs);
            if (to.bits() < 64) {
                passes.add((tile, count) -> clamp(to.mask(), tile, count));
            }
            passes.addAll(IntegerPasses.fromLongs(to));
        } else if (fromFloats.isPresent() && to.format() != FloatFormat.E8M0) {
            // E8M0 reaches as low as float32 does, so rounding through that would show.

            passes.addAll(List.of(
                    Tile::doublesToBits, DoublePasses::roundToOdd, Tile::bitsToDoubles, DoublePasses::toFloats));
            passes.addAll(fromFloats.get());
        } else {
            passes.add((tile, count) -> encode(to, tile, count));
            passes.addAll(IntegerPasses.fromLongs(to));
        }
        return passes;
    }

    /** What is dropped sets the last bit that is kept. Float32 then holds the value, and only the rounding after it counts. */
    private static void roundToOdd(Tile tile, int count) {
        for (int i = 0; i < count; i++) {
            tile.longs[i] = (tile.longs[i] | ((tile.longs[i] & DROPPED) + DROPPED)) & ~DROPPED;
        }
    }

    private static void dropSigns(Tile tile, int count) {
        for (int i = 0; i < count; i++) {
            tile.longs[i] &= Long.MAX_VALUE;
        }
    }

    private static void toFloats(Tile tile, int count) {
        for (int i = 0; i < count; i++) {
            tile.floats[i] = (float) tile.doubles[i];
        }
    }

    private static void toInts(Tile tile, int count) {
        for (int i = 0; i < count; i++) {
            tile.ints[i] = (int) tile.doubles[i];
        }
    }

    private static void toLongs(Tile tile, int count) {
        for (int i = 0; i < count; i++) {
            tile.longs[i] = (long) tile.doubles[i];
        }
    }

    private static void clamp(long most, Tile tile, int count) {
        for (int i = 0; i < count; i++) {
            tile.longs[i] = Math.min(Math.max(tile.longs[i], 0), most);
        }
    }

    private static void encode(ElementType to, Tile tile, int count) {
        for (int i = 0; i < count; i++) {
            tile.longs[i] = to.encode(tile.doubles[i]);
        }
    }
}
