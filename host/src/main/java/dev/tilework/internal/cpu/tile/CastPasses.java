package dev.tilework.internal.cpu.tile;

import static dev.tilework.internal.number.ElementType.FLOAT32;
import static dev.tilework.internal.number.ElementType.FLOAT64;
import static dev.tilework.internal.number.ElementType.INT32;
import static dev.tilework.internal.number.ElementType.INT64;

import dev.tilework.internal.cpu.jit.CastLoops;
import dev.tilework.internal.cpu.jit.ElementCode;
import dev.tilework.internal.move.Step;
import dev.tilework.internal.number.ElementType;
import dev.tilework.internal.number.FloatFormat;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;

/** The passes of a cast. What Java has no instruction for goes through float32 where that is exact, and else through float64. */
final class CastPasses {
    private static final Tile.Pass TO_BITS = new Tile.Reinterpret(Tile.FLOATS, Tile.INTS, Float.BYTES);

    /** A float of 8 bits or fewer depends on the sign, the exponent, four bits of the mantissa, and whether any later bit is set. */
    private static final int DROPPED_OF_FLOAT = 18;

    /** All but the 13 leading bits of a double's mantissa, which are two more than float16 has. */
    private static final long DROPPED_OF_DOUBLE = (1L << 40) - 1;

    private static final Map<ElementType, float[]> VALUES = new ConcurrentHashMap<>();
    private static final Map<ElementType, byte[]> CODES = new ConcurrentHashMap<>();

    private CastPasses() {}

    static void add(List<Tile.Pass> passes, ElementType from, ElementType to) {
        boolean integers = from.format() == null
                && to.format() == null
                && from.kind() != ElementType.NumberKind.BOOL
                && to.kind() != ElementType.NumberKind.BOOL;
        if (from.equals(to)) {
            return;
        } else if (integers) {
            addJavas(passes, from.isExactInLong() ? from : INT64, to.isExactInLong() ? to : INT64);
        } else if (from.bits() <= 8) {
            float[] values = VALUES.computeIfAbsent(from, ElementType::floatValues);
            passes.add((tile, count) -> lookUp(values, tile, count));
            add(passes, FLOAT32, to);
        } else if (from.format() == FloatFormat.BFLOAT16) {
            passes.addAll(Packing.BFLOATS_TO_FLOATS);
            add(passes, FLOAT32, to);
        } else if (from.format() == FloatFormat.FLOAT32) {
            addFromFloats(passes, to);
        } else if (from.isExactInFloat() || (from.format() == null && to.kind() == ElementType.NumberKind.BOOL)) {
            addJavas(passes, from.isExactInLong() || from.format() != null ? from : INT64, FLOAT32);
            add(passes, FLOAT32, to);
        } else if (ElementCode.takes(new Step.Cast(from, to))) {
            addJavas(passes, from, to);
        } else if (from.format() == null) {
            add(passes, from, INT64);
            passes.add((tile, count) -> standIns(from, to, tile, count));
            add(passes, FLOAT64, to);
        } else if (to.format() != null && to.format() != FloatFormat.E8M0) {
            // E8M0 reaches as low as float32 does, so rounding through that would show.
            passes.add(new Tile.Reinterpret(Tile.DOUBLES, Tile.LONGS, Double.BYTES));
            passes.add(CastPasses::roundToOdd);
            passes.add(new Tile.Reinterpret(Tile.LONGS, Tile.DOUBLES, Double.BYTES));
            addJavas(passes, FLOAT64, FLOAT32);
            add(passes, FLOAT32, to);
        } else {
            passes.add((tile, count) -> encode(to, tile, count));
        }
    }

    private static void addFromFloats(List<Tile.Pass> passes, ElementType to) {
        if (to.kind() == ElementType.NumberKind.BOOL) {
            passes.addAll(List.of(TO_BITS, CastPasses::nonzero));
            passes.addAll(Packing.INTS_TO_BYTES);
        } else if (to.format() == FloatFormat.BFLOAT16) {
            passes.addAll(Packing.FLOATS_TO_BFLOATS);
        } else if (to.format() != null && to.bits() <= 8) {
            byte[] codes = CODES.computeIfAbsent(to, CastPasses::codesOf);
            passes.addAll(List.of(TO_BITS, CastPasses::keepLeadingBits, (tile, count) -> lookUp(codes, tile, count)));
        } else if (to.format() != null || to.isExactInLong()) {
            addJavas(passes, FLOAT32, to);
        } else {
            addJavas(passes, FLOAT32, FLOAT64);
            add(passes, FLOAT64, to);
        }
    }

    private static void addJavas(List<Tile.Pass> passes, ElementType from, ElementType to) {
        boolean packs = to.format() == null && to.bits() < 32 && from.bits() >= 32;
        ElementType kept = packs ? INT32 : to;
        if (from.format() != null || kept.format() != null || from.bits() != kept.bits()) {
            CastLoops.CastLoop loop = CastLoops.of(new Step.Cast(from, from.format() == null ? kept : to), kept);
            passes.add((tile, count) -> loop.run(tile.array(from), tile.array(kept), count));
        }
        if (packs) {
            passes.addAll(to.bits() == 16 ? Packing.INTS_TO_SHORTS : Packing.INTS_TO_BYTES);
        }
    }

    /** Masking with the length lets the JIT drop the bounds check. */
    private static void lookUp(float[] values, Tile tile, int count) {
        for (int i = 0; i < count; i++) {
            tile.floats[i] = values[tile.bytes[i] & (values.length - 1)];
        }
    }

    private static void lookUp(byte[] codes, Tile tile, int count) {
        for (int i = 0; i < count; i++) {
            tile.bytes[i] = codes[tile.ints[i] & (codes.length - 1)];
        }
    }

    private static byte[] codesOf(ElementType to) {
        byte[] codes = new byte[1 << (Float.SIZE - DROPPED_OF_FLOAT)];
        for (int i = 0; i < codes.length; i++) {
            codes[i] = (byte) to.encode(Float.intBitsToFloat(i << DROPPED_OF_FLOAT));
        }
        return codes;
    }

    private static void nonzero(Tile tile, int count) {

        for (int i = 0; i < count; i++) {
            tile.ints[i] = -(tile.ints[i] & Integer.MAX_VALUE) >>> 31;
        }
    }

    /**
     * Keeps the leading bits, and sets the last of them if any dropped bit was set, so that ties still round correctly.
     */
    private static void keepLeadingBits(Tile tile, int count) {

        int dropped = (1 << DROPPED_OF_FLOAT) - 1;
        for (int i = 0; i < count; i++) {
            tile.ints[i] = (tile.ints[i] | ((tile.ints[i] & dropped) + dropped)) >>> DROPPED_OF_FLOAT;
        }
    }

    /**
     * Drops a double's low bits and keeps a sticky bit. Float32 then holds the value exactly, so it is rounded only
     * once, to the final type.
     */
    private static void roundToOdd(Tile tile, int count) {

        for (int i = 0; i < count; i++) {
            long sticky = (tile.longs[i] & DROPPED_OF_DOUBLE) + DROPPED_OF_DOUBLE;
            tile.longs[i] = (tile.longs[i] | sticky) & ~DROPPED_OF_DOUBLE;
        }
    }

    private static void standIns(ElementType from, ElementType to, Tile tile, int count) {
        for (int i = 0; i < count; i++) {
            tile.doubles[i] = to.standIn(tile.longs[i], from.kind() == ElementType.NumberKind.UNSIGNED);
        }
    }

    /** Writes both arrays, since the result has either 8 bits or 64. */
    private static void encode(ElementType to, Tile tile, int count) {
        for (int i = 0; i < count; i++) {
            tile.longs[i] = to.encode(tile.doubles[i]);
            tile.bytes[i] = (byte) tile.longs[i];
        }
    }
}
