package dev.tilework.internal.cpu.tile;

import static java.lang.Math.ceilDiv;
import static java.lang.foreign.ValueLayout.JAVA_BYTE;
import static java.lang.foreign.ValueLayout.JAVA_FLOAT;
import static java.lang.foreign.ValueLayout.JAVA_LONG_UNALIGNED;
import static java.lang.foreign.ValueLayout.JAVA_SHORT;

import java.lang.foreign.MemorySegment;

/**
 * Passes between ints and the narrower integers. The JIT does not vectorise a loop that narrows or widens those, but it does
 * one between ints and longs. So these see two elements as one of twice the size.
 */
final class Packing {

    private Packing() {}

    static void intsToShorts(Tile tile, int count) {

        pairUp(tile, ceilDiv(count, 2));
        MemorySegment.copy(tile.intMemory, JAVA_SHORT, 0, tile.shorts, 0, count);
    }

    static void intsToBytes(Tile tile, int count) {

        pairUp(tile, ceilDiv(count, 2));
        MemorySegment.copy(tile.intMemory, JAVA_LONG_UNALIGNED, 0, tile.longs, 0, ceilDiv(count, 4));
        packBytes(tile.longs, tile.ints, ceilDiv(count, 4));
        MemorySegment.copy(tile.intMemory, JAVA_BYTE, 0, tile.bytes, 0, count);
    }

    /** Leaves the low halves of two ints in each int. */
    private static void pairUp(Tile tile, int pairs) {
        MemorySegment.copy(tile.intMemory, JAVA_LONG_UNALIGNED, 0, tile.longs, 0, pairs);
        packShorts(tile.longs, tile.ints, pairs);
    }

    private static void packShorts(long[] pairs, int[] packed, int count) {
        for (int i = 0; i < count; i++) {
            long halves = pairs[i] & 0x0000_FFFF_0000_FFFFL;
            packed[i] = (int) (halves | (halves >>> 16));
        }
    }

    private static void packBytes(long[] fours, int[] packed, int count) {
        for (int i = 0; i < count; i++) {
            long bytes = fours[i] & 0x00FF_00FF_00FF_00FFL;
            long halves = (bytes | (bytes >>> 8)) & 0x0000_FFFF_0000_FFFFL;
            packed[i] = (int) (halves | (halves >>> 16));
        }
    }

    /** Makes each short the high half of a float. */
    static void bfloatsToFloats(Tile tile, int count) {
        MemorySegment.copy(tile.shorts, 0, tile.intMemory, JAVA_SHORT, 0, count);
        spreadShorts(tile.ints, tile.longs, ceilDiv(count, 2));
        MemorySegment.copy(tile.longMemory, JAVA_FLOAT, 0, tile.floats, 0, count);
    }

    private static void spreadShorts(int[] packed, long[] pairs, int count) {
        for (int i = 0; i < count; i++) {
            long both = packed[i];
            pairs[i] = ((both << 16) & 0xFFFF_0000L) | ((both << 32) & 0xFFFF_0000_0000_0000L);
        }
    }
}
