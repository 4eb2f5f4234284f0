package dev.tilework.internal.cpu.jit;

import java.lang.foreign.MemorySegment;

/** The generated code of a {@link Row}. It is public for the generated classes. */
public interface RowLoop {
    /**
     * Takes some iterations, each of {@link RowProfile.CompiledRow#rows} rows.
     *
     * @param memory each cursor's segment, and {@code positions} its first byte there
     * @param constants the mean, the factor and the shift of each scale that is computed, piece by piece
     * @param tables one for each piece that is looked up
     */
    void run(MemorySegment[] memory, long[] positions, double[] constants, int[][] tables, int iterations);
}
