package dev.tilework.internal.move;

/** What an op asks of a device. Each backend switches over these, with no default. */
public sealed interface Work permits Move, Product, Ragged {
    /** About how many hundred bytes of heap a plan of this holds, beyond its fixed parts. */
    default long weight() {
        return 0;
    }
}
