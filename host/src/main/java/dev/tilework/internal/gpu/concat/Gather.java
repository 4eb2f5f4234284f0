package dev.tilework.internal.gpu.concat;

import dev.tilework.internal.gpu.common.Kernel;

/** The rules of the gather template. */
public final class Gather {

    private Gather() {}

    /**
     * The rows that a thread advances by. They make whole words, so its word keeps the same sources, and they give
     * every thread a word.
     */
    public static int rowStep(int pitch) {
        int whole = Integer.BYTES / Integer.lowestOneBit(pitch | Integer.BYTES);
        return whole * Math.max(Kernel.THREADS * Integer.BYTES / (whole * pitch), 1);
    }
}
