package dev.tilework.internal.gpu.concat;

import dev.tilework.internal.gpu.common.Kernel;

/** The rules of the gather template. */
public final class Gather {

    private Gather() {}

    /** The rows after which a thread's word has the same pattern again: whole words, and a word for every thread. */
    public static int rowStep(int pitch) {
        int whole = Integer.BYTES / Integer.lowestOneBit(pitch | Integer.BYTES);
        return whole * Math.max(Kernel.THREADS * Integer.BYTES / (whole * pitch), 1);
    }
}
