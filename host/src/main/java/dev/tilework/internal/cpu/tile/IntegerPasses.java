package dev.tilework.internal.cpu.tile;

import dev.tilework.internal.number.ElementType;
import java.util.List;

/** Passes between longs and the narrower integers. */
final class IntegerPasses {
    private IntegerPasses() {}

    static List<Tile.Pass> toLongs(ElementType from) {
        long mask = from.kind() == ElementType.Kind.SIGNED ? -1 : from.mask();
        if (from.kind() == ElementType.Kind.BOOL) {
            return List.of((tile, count) -> widenBytes(mask, tile, count), IntegerPasses::nonzero);
        }
        return switch (from.bits()) {
            case 8 -> List.of((tile, count) -> widenBytes(mask, tile, count));
            case 16 -> List.of((tile, count) -> widenShorts(mask, tile, count));
            case 32 -> List.of((tile, count) -> widenInts(mask, tile, count));
            default -> List.of();
        };
    }

    /** Keeps the low bits, which serves the codes of the narrow floats too. */
    static List<Tile.Pass> fromLongs(ElementType to) {
        if (to.kind() == ElementType.Kind.BOOL) {
            return List.of(IntegerPasses::nonzero, IntegerPasses::narrowToBytes);
        }
        return switch (to.bits()) {
            case 64 -> List.of();
            case 32 -> List.of(IntegerPasses::narrowToInts);
            case 16 -> List.of(IntegerPasses::narrowToShorts);
            default -> List.of(IntegerPasses::narrowToBytes);
        };
    }

    private static void widenBytes(long mask, Tile tile, int count) {
        for (int i = 0; i < count; i++) {
            tile.longs[i] = tile.bytes[i] & mask;
        }
    }

    private static void widenShorts(long mask, Tile tile, int count) {
        for (int i = 0; i < count; i++) {
            tile.longs[i] = tile.shorts[i] & mask;
        }
    }

    private static void widenInts(long mask, Tile tile, int count) {
        for (int i = 0; i < count; i++) {
            tile.longs[i] = tile.ints[i] & mask;
        }
    }

    private static void narrowToBytes(Tile tile, int count) {
        for (int i = 0; i < count; i++) {
            tile.bytes[i] = (byte) tile.longs[i];
        }
    }

    private static void narrowToShorts(Tile tile, int count) {
        for (int i = 0; i < count; i++) {
            tile.shorts[i] = (short) tile.longs[i];
        }
    }

    private static void narrowToInts(Tile tile, int count) {
        for (int i = 0; i < count; i++) {
            tile.ints[i] = (int) tile.longs[i];
        }
    }

    private static void nonzero(Tile tile, int count) {
        for (int i = 0; i < count; i++) {
            tile.longs[i] = (tile.longs[i] | -tile.longs[i]) >>> 63;
        }
    }
}
