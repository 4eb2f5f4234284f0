package dev.tilework.internal.cpu.tile;

import static dev.tilework.internal.cpu.tile.Tile.FLOATS;
import static dev.tilework.internal.cpu.tile.Tile.INTS;
import static dev.tilework.internal.cpu.tile.Tile.LONGS;

import dev.tilework.internal.cpu.tile.Tile.Reinterpret;
import java.util.List;

/**
 * Passes between 32 bits and fewer. The JIT does not vectorise a loop that narrows ints or widens to them, but it does one
 * between ints and longs. So these see two elements as one of twice the size.
 */
final class Packing {
    static final List<Tile.Pass> INTS_TO_SHORTS =
            List.of(new Reinterpret(INTS, LONGS, 4), Packing::packShorts, new Reinterpret(INTS, Tile.SHORTS, 2));

    static final List<Tile.Pass> INTS_TO_BYTES = List.of(
            new Reinterpret(INTS, LONGS, 4),
            Packing::packShorts,
            new Reinterpret(INTS, LONGS, 2),
            Packing::packBytes,
            new Reinterpret(INTS, Tile.BYTES, 1));

    static final List<Tile.Pass> FLOATS_TO_BFLOATS =
            List.of(new Reinterpret(FLOATS, LONGS, 4), Packing::round, new Reinterpret(INTS, Tile.SHORTS, 2));

    static final List<Tile.Pass> BFLOATS_TO_FLOATS =
            List.of(new Reinterpret(Tile.SHORTS, INTS, 2), Packing::spread, new Reinterpret(LONGS, FLOATS, 4));

    /** Multiplies an int into both halves of a long. */
    private static final long BOTH = 0x1_0000_0001L;

    private Packing() {}

    private static void packShorts(Tile tile, int count) {
        for (int i = 0; i < (count + 1) >> 1; i++) {
            long halves = tile.longs[i] & 0xFFFF * BOTH;
            tile.ints[i] = (int) (halves | (halves >>> 16));
        }
    }

    private static void packBytes(Tile tile, int count) {
        for (int i = 0; i < (count + 3) >> 2; i++) {
            long bytes = tile.longs[i] & 0x00FF_00FF * BOTH;
            long halves = (bytes | (bytes >>> 8)) & 0xFFFF * BOTH;
            tile.ints[i] = (int) (halves | (halves >>> 16));
        }
    }

    /** A NaN first becomes the usual one, so that no sum carries into the other half. */
    private static void round(Tile tile, int count) {
        for (int i = 0; i < (count + 1) >> 1; i++) {
            long signs = ((tile.longs[i] & 0x7FFF_FFFF * BOTH) + 0x007F_FFFF * BOTH) & (BOTH << 31);
            long nans = (signs << 1) - (signs >>> 31);
            long bits = tile.longs[i] ^ ((tile.longs[i] ^ 0x7FC0_0000 * BOTH) & nans);
            long rounded = bits + 0x7FFF * BOTH + ((bits >>> 16) & BOTH);
            tile.ints[i] = (int) (((rounded >>> 16) & 0xFFFF) | ((rounded >>> 32) & 0xFFFF_0000L));
        }
    }

    private static void spread(Tile tile, int count) {
        for (int i = 0; i < (count + 1) >> 1; i++) {
            long both = tile.ints[i];
            tile.longs[i] = ((both << 16) & 0xFFFF_0000L) | ((both << 32) & 0xFFFF_0000_0000_0000L);
        }
    }
}
