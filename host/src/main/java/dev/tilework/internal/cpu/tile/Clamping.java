package dev.tilework.internal.cpu.tile;

import dev.tilework.internal.move.Step;
import dev.tilework.internal.number.ElementType;
import dev.tilework.internal.number.Scaling;

/** The passes that clamp and round. The JIT vectorises no choice between two values, so NaNs are replaced in a loop of their own. */
final class Clamping {
    private Clamping() {}

    static Tile.Pass of(Step.Clamp clamp) {
        ElementType type = clamp.from();
        if (type.format() == null) {
            return (tile, count) -> integers(type, clamp.scaling(tile.arguments), tile.longs, count);
        }
        return type.bits() == Long.SIZE
                ? (tile, count) -> doubles(clamp.scaling(tile.arguments), tile.doubles, count)
                : (tile, count) -> floats(clamp.scaling(tile.arguments), tile.floats, count);
    }

    private static void integers(ElementType type, Scaling range, long[] values, int count) {
        long flip = type.isExactInLong() ? 0 : Long.MIN_VALUE;
        long least = type.integer(type.encode(range.get(0))) ^ flip;
        long greatest = type.integer(type.encode(range.get(1))) ^ flip;
        for (int i = 0; i < count; i++) {
            values[i] = Math.min(Math.max(values[i] ^ flip, least), greatest) ^ flip;
        }
    }

    private static void floats(Scaling range, float[] values, int count) {
        float least = (float) range.get(0);
        float greatest = (float) range.get(1);
        float ifNan = (float) range.get(2);
        for (int i = 0, end = isOpen(range) ? 0 : count; i < end; i++) {
            values[i] = Math.min(Math.max(values[i], least), greatest);
        }
        for (int i = 0, end = Float.isNaN(ifNan) ? 0 : count; i < end; i++) {
            if (Float.isNaN(values[i])) {
                values[i] = ifNan;
            }
        }
    }

    private static void doubles(Scaling range, double[] values, int count) {
        double least = range.get(0);
        double greatest = range.get(1);
        double ifNan = range.get(2);
        for (int i = 0, end = isOpen(range) ? 0 : count; i < end; i++) {
            values[i] = Math.min(Math.max(values[i], least), greatest);
        }
        for (int i = 0, end = Double.isNaN(ifNan) ? 0 : count; i < end; i++) {
            if (Double.isNaN(values[i])) {
                values[i] = ifNan;
            }
        }
    }

    private static boolean isOpen(Scaling range) {
        return range.get(0) == Double.NEGATIVE_INFINITY && range.get(1) == Double.POSITIVE_INFINITY;
    }

    static Tile.Pass rounding(ElementType type) {
        return type.bits() == Long.SIZE ? Clamping::roundDoubles : Clamping::roundFloats;
    }

    private static void roundFloats(Tile tile, int count) {
        for (int i = 0; i < count; i++) {
            tile.floats[i] = (float) Math.rint(tile.floats[i]);
        }
    }

    private static void roundDoubles(Tile tile, int count) {
        for (int i = 0; i < count; i++) {
            tile.doubles[i] = Math.rint(tile.doubles[i]);
        }
    }
}
