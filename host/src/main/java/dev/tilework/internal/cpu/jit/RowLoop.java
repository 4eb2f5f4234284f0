package dev.tilework.internal.cpu.jit;

import java.lang.foreign.MemorySegment;

/** The generated code of a {@link Row}. It is public for the generated classes. */
public interface RowLoop {
    /**
     * Runs some iterations, each of which moves {@link RowProfile.CompiledRow#rows} rows.
     *
     * @param memory each cursor's segment; {@code positions} has its first byte there
     * @param constants the three constants of each scale or clamp that is computed, piece by piece
     * @param tables one for each piece that is looked up
     */
    void run(MemorySegment[] memory, long[] positions, double[] constants, int[][] tables, int iterations);
}
