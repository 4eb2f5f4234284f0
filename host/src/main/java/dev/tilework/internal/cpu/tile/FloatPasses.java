package dev.tilework.internal.cpu.tile;

import dev.tilework.internal.number.ElementType;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;

/** Passes between float32 and the narrower types. */
final class FloatPasses {
    private static final int MAGNITUDE = 0x7FFF_FFFF;
    private static final int INFINITY = 0x7F80_0000;
    private static final Map<ElementType, float[]> TABLES = new ConcurrentHashMap<>();

    private static final Map<ElementType, byte[]> CODES = new ConcurrentHashMap<>();

    /** A float of 8 bits or fewer depends on the sign, the exponent, four bits of the mantissa, and whether any later bit is set. */
    private static final int DROPPED_BITS = 18;

    private FloatPasses() {}

    /** For int32, and the types that float32 holds exactly. */
    static List<Tile.Pass> toFloats(ElementType from) {
        if (from.bits() <= 8) {
            float[] table = TABLES.computeIfAbsent(from, ElementType::floatValues);
            return List.of((tile, count) -> lookUp(table, tile, count));
        }
        if (from.format() == null) {
            int mask = from.kind() == ElementType.Kind.SIGNED ? -1 : 0xFFFF;
            return List.of(from.bits() == 32 ? FloatPasses::fromInts : (tile, count) -> fromShorts(mask, tile, count));
        }
        return switch (from.format()) {
            case FLOAT16 -> List.of(FloatPasses::fromHalves);
            case BFLOAT16 -> List.of(Packing::bfloatsToFloats);
            default -> List.of();
        };
    }

    /** Empty for a type that has no short way. */
    static Optional<List<Tile.Pass>> fromFloats(ElementType to) {
        if (to.format() == null) {
            if (to.kind() == ElementType.Kind.BOOL) {
                return Optional.of(List.of(Tile::floatsToBits, FloatPasses::nonzero, Packing::intsToBytes));
            }
            return to.isExactInInt() ? Optional.of(toIntegers(to)) : Optional.empty();
        }
        return switch (to.format()) {
            case FLOAT32 -> Optional.of(List.of());
            case FLOAT16 -> Optional.of(List.of(FloatPasses::toHalves));
            case BFLOAT16 ->
                Optional.of(List.of(Tile::floatsToBits, FloatPasses::roundToBfloats, Packing::intsToShorts));
            case E4M3FN, E5M2, E2M1, E1M2, E8M0, HIFLOAT8 -> {
                byte[] codes = CODES.computeIfAbsent(to, FloatPasses::codesOf);
                yield Optional.of(List.of(
                        Tile::floatsToBits, FloatPasses::keepLeadingBits, (tile, count) -> lookUp(codes, tile, count)));
            }
            case FLOAT64 -> Optional.empty();
        };
    }

    private static List<Tile.Pass> toIntegers(ElementType to) {
        List<Tile.Pass> passes = new ArrayList<>(saturateInts(to));
        passes.addFirst(FloatPasses::truncate);
        return passes;
    }

    /** From ints to an integer type whose values an int holds. */
    static List<Tile.Pass> saturateInts(ElementType to) {
        if (to.bits() == 32) {
            return List.of();
        }
        int most = (int) (to.kind() == ElementType.Kind.SIGNED ? to.mask() >> 1 : to.mask());
        int least = to.kind() == ElementType.Kind.SIGNED ? ~most : 0;
        return List.of(
                (tile, count) -> clamp(least, most, tile, count),
                to.bits() == 16 ? Packing::intsToShorts : Packing::intsToBytes);
    }

    private static void nonzero(Tile tile, int count) {
        for (int i = 0; i < count; i++) {
            tile.ints[i] = -(tile.ints[i] & MAGNITUDE) >>> 31;
        }
    }

    /** Masking with the length lets the JIT drop the bounds check. */
    private static void lookUp(float[] table, Tile tile, int count) {
        for (int i = 0; i < count; i++) {
            tile.floats[i] = table[tile.bytes[i] & (table.length - 1)];
        }
    }

    private static void fromInts(Tile tile, int count) {
        for (int i = 0; i < count; i++) {
            tile.floats[i] = (float) tile.ints[i];
        }
    }

    private static void fromShorts(int mask, Tile tile, int count) {
        for (int i = 0; i < count; i++) {
            tile.floats[i] = (float) (tile.shorts[i] & mask);
        }
    }

    private static void fromHalves(Tile tile, int count) {
        for (int i = 0; i < count; i++) {
            tile.floats[i] = Float.float16ToFloat(tile.shorts[i]);
        }
    }

    private static void toHalves(Tile tile, int count) {
        for (int i = 0; i < count; i++) {
            tile.shorts[i] = Float.floatToFloat16(tile.floats[i]);
        }
    }

    private static void roundToBfloats(Tile tile, int count) {
        for (int i = 0; i < count; i++) {
            int bits = tile.ints[i];
            int nan = (INFINITY - (bits & MAGNITUDE)) >> 31;
            tile.ints[i] = (((bits + 0x7FFF + ((bits >> 16) & 1)) >> 16) & ~nan) | (0x7FC0 & nan);
        }
    }

    private static void truncate(Tile tile, int count) {
        for (int i = 0; i < count; i++) {
            tile.ints[i] = (int) tile.floats[i];
        }
    }

    private static void clamp(int least, int most, Tile tile, int count) {
        for (int i = 0; i < count; i++) {
            tile.ints[i] = Math.min(Math.max(tile.ints[i], least), most);
        }
    }

    private static byte[] codesOf(ElementType to) {
        byte[] codes = new byte[1 << (Float.SIZE - DROPPED_BITS)];
        for (int i = 0; i < codes.length; i++) {
            codes[i] = (byte) to.encode(Float.intBitsToFloat(i << DROPPED_BITS));
        }
        return codes;
    }

    /** What is dropped sets the last bit that is kept. */
    private static void keepLeadingBits(Tile tile, int count) {
        int dropped = (1 << DROPPED_BITS) - 1;
        for (int i = 0; i < count; i++) {
            tile.ints[i] = (tile.ints[i] | ((tile.ints[i] & dropped) + dropped)) >>> DROPPED_BITS;
        }
    }

    private static void lookUp(byte[] codes, Tile tile, int count) {
        for (int i = 0; i < count; i++) {
            tile.bytes[i] = codes[tile.ints[i] & (codes.length - 1)];
        }
    }
}
