package dev.tilework.internal.move;

/** What an op asks of a device. Each backend switches over these, with no default. */
public sealed interface Work permits Move, Reduce, Product, Ragged {
    /** The unit of weights, which is about what a region takes of the heap. */
    int WEIGHT_BYTES = 256;

    /** The heap that a plan of this holds, beyond its fixed parts. */
    default long weight() {
        return 0;
    }
}
