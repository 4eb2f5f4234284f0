package dev.tilework.internal.cpu.tile;

import dev.tilework.internal.number.ElementType;
import dev.tilework.internal.number.NdtriTables;
import java.util.List;

/** The passes of ndtri. */
final class NdtriPasses {
    private NdtriPasses() {}

    static List<Tile.Pass> of(ElementType type) {
        if (type.bits() == 16) {
            short[] table = NdtriTables.of(type.format());
            return List.of((tile, count) -> lookUp(table, tile, count));
        }
        return List.of(type.bits() == 32 ? FloatNdtri::apply : DoubleNdtri::apply);
    }

    private static void lookUp(short[] table, Tile tile, int count) {
        for (int i = 0; i < count; i++) {
            tile.shorts[i] = table[tile.shorts[i] & (table.length - 1)];
        }
    }
}
