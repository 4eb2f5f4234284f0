package dev.tilework.internal.cpu;

import static java.lang.foreign.ValueLayout.JAVA_DOUBLE_UNALIGNED;
import static java.lang.foreign.ValueLayout.JAVA_FLOAT_UNALIGNED;
import static java.lang.foreign.ValueLayout.JAVA_SHORT_UNALIGNED;

import dev.tilework.internal.number.FloatFormat;
import dev.tilework.internal.number.Ndtri;
import dev.tilework.internal.number.NdtriTables;
import java.lang.foreign.MemorySegment;

/** The scalar ndtri loops, over native memory. The target may be the source. */
class NdtriLoops {
    static final int SAMPLES = 2;

    /** Maps {@code count} adjacent elements. */
    interface Kernel {
        void apply(MemorySegment source, long from, MemorySegment target, long to, int count);
    }

    final Kernel kernel(FloatFormat format) {
        if (format.bits() == 16) {
            short[] table = NdtriTables.of(format);
            return (source, from, target, to, count) -> halves(table, source, from, target, to, count);
        }
        return format == FloatFormat.FLOAT32 ? this::floats : this::doubles;
    }

    void floats(MemorySegment source, long from, MemorySegment target, long to, int count) {
        for (int i = 0; i < count; i++) {
            target.set(JAVA_FLOAT_UNALIGNED, to + 4L * i, Ndtri.of(source.get(JAVA_FLOAT_UNALIGNED, from + 4L * i)));
        }
    }

    void doubles(MemorySegment source, long from, MemorySegment target, long to, int count) {
        for (int i = 0; i < count; i++) {
            target.set(JAVA_DOUBLE_UNALIGNED, to + 8L * i, Ndtri.of(source.get(JAVA_DOUBLE_UNALIGNED, from + 8L * i)));
        }
    }

    private static void halves(
            short[] table, MemorySegment source, long from, MemorySegment target, long to, int count) {
        // Masking with the length lets the JIT drop the bounds check.
        int mask = table.length - 1;
        for (int i = 0; i < count; i++) {
            target.set(
                    JAVA_SHORT_UNALIGNED, to + 2L * i, table[source.get(JAVA_SHORT_UNALIGNED, from + 2L * i) & mask]);
        }
    }

    /** Mostly central values, with one of every other kind. */
    final void sample(int sample, MemorySegment source, MemorySegment target) {
        double[] unusual = {0.3, 0.5, 0.99999, 1e-9, 1e-40, 0, 1, 2};
        int count = 1001;
        long size = sample == 0 ? 4 : 8;
        for (int i = 0; i < 64; i++) {
            double p = i < unusual.length ? unusual[i] : i / 64.0;
            if (sample == 0) {
                source.set(JAVA_FLOAT_UNALIGNED, size * i, (float) p);
            } else {
                source.set(JAVA_DOUBLE_UNALIGNED, size * i, p);
            }
        }
        for (int done = 64; done < count; done += 32) {
            MemorySegment.copy(source, size * 32, source, size * done, size * 32);
        }
        kernel(sample == 0 ? FloatFormat.FLOAT32 : FloatFormat.FLOAT64).apply(source, 0, target, 0, count);
    }
}
