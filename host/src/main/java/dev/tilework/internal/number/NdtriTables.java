package dev.tilework.internal.number;

import java.util.Arrays;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;

/** Ndtri of every code of the 16-bit formats, rounded once from float64. Each table is built on first use. */
public final class NdtriTables {
    private static final int NEGATIVE_ZERO = 0x8000;
    private static final Map<FloatFormat, short[]> TABLES = new ConcurrentHashMap<>();

    private NdtriTables() {}

    /** 65,536 results, indexed by code. The array is shared, and must not be changed. */
    public static short[] of(FloatFormat format) {
        return TABLES.computeIfAbsent(format, NdtriTables::build);
    }

    private static short[] build(FloatFormat format) {
        short[] table = new short[1 << 16];
        Arrays.fill(table, (short) format.nanCode());
        for (int code = (int) format.encode(1); code >= 0; code--) {
            table[code] = (short) format.encode(NdtriMath.of(format.decode(code)));
        }
        table[NEGATIVE_ZERO] = table[0];
        return table;
    }
}
