package dev.tilework.internal.op;

/**
 * Pairs of (before, after), last axis first.
 *
 * @param namesEveryAxis whether the caller's order starts from the first axis, so that fewer pairs would be ambiguous
 */
public record PadAmounts(long[] pairs, boolean namesEveryAxis, Border border) {
    /** Where the added elements come from. */
    public enum Border {
        CONSTANT,
        EDGE,
        REFLECT,
        WRAP,
        SYMMETRIC
    }
}
