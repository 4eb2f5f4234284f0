package dev.tilework.internal.cpu.tile;

import dev.tilework.internal.number.ElementType;
import dev.tilework.internal.number.FloatFormat;
import java.util.ArrayList;
import java.util.List;

/** The passes of a cast. Most go through float32, where that is exact; integers go through longs, and the rest through doubles. */
final class CastPasses {
    private CastPasses() {}

    static List<Tile.Pass> of(ElementType from, ElementType to) {
        List<Tile.Pass> passes = new ArrayList<>();
        if (from.isExactInInt() && from.bits() == 32 && to.isExactInInt() && to.bits() < 32) {
            passes.add(to.bits() == 16 ? Packing::intsToShorts : Packing::intsToBytes);
        } else if (from.format() == null && to.format() == null) {
            passes.addAll(IntegerPasses.toLongs(from));
            passes.addAll(IntegerPasses.fromLongs(to));
        } else if (from.isExactInFloat() || (from.isExactInInt() && to.format() == FloatFormat.FLOAT32)) {
            passes.addAll(FloatPasses.toFloats(from));
            passes.addAll(fromFloats(to));
        } else if (from.format() != null) {
            passes.addAll(DoublePasses.fromDoubles(to));
        } else {
            passes.addAll(IntegerPasses.toLongs(from));
            if (from.isExactInLong() && to.bits() >= 32) {
                passes.add(to.bits() == 32 ? CastPasses::longsToFloats : CastPasses::longsToDoubles);
            } else {
                passes.add(
                        from.bits() <= 32
                                ? CastPasses::longsToDoubles
                                : (tile, count) -> standIns(from, to, tile, count));
                passes.addAll(DoublePasses.fromDoubles(to));
            }
        }
        return passes;
    }

    static List<Tile.Pass> fromFloats(ElementType to) {
        return FloatPasses.fromFloats(to).orElseGet(() -> {
            List<Tile.Pass> passes = new ArrayList<>();
            passes.add(CastPasses::floatsToDoubles);
            passes.addAll(DoublePasses.fromDoubles(to));
            return passes;
        });
    }

    private static void longsToFloats(Tile tile, int count) {
        for (int i = 0; i < count; i++) {
            tile.floats[i] = (float) tile.longs[i];
        }
    }

    private static void longsToDoubles(Tile tile, int count) {
        for (int i = 0; i < count; i++) {
            tile.doubles[i] = (double) tile.longs[i];
        }
    }

    private static void floatsToDoubles(Tile tile, int count) {
        for (int i = 0; i < count; i++) {
            tile.doubles[i] = tile.floats[i];
        }
    }

    private static void standIns(ElementType from, ElementType to, Tile tile, int count) {
        for (int i = 0; i < count; i++) {
            tile.doubles[i] = to.standIn(tile.longs[i], from.kind() == ElementType.Kind.UNSIGNED);
        }
    }
}
