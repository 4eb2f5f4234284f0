package dev.tilework.internal.move;

/** What an op asks of a device. Each backend switches over these, with no default. */
public sealed interface Work permits Move, Reduce, Product, Ragged {
    /** The bytes in one unit of {@link #weight}: about the heap that one region takes. */
    int WEIGHT_BYTES = 256;

    /** Roughly how much heap a plan of this work holds beyond its fixed parts, in units of {@link #WEIGHT_BYTES}. */
    default long weight() {
        return 0;
    }
}
