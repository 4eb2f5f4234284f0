package dev.tilework.internal.move;

/**
 * How items of any length are padded or truncated to {@code length}. In the methods, {@code own} is an item's own length.
 *
 * @param head how many elements a truncated item keeps from its start; the rest come from its end
 * @param halvesBefore how much of the padding goes before an item: 0, 1 or 2 halves
 */
public record Fit(long length, long head, int halvesBefore) {
    public long kept(long own) {
        return least(own, length);
    }

    /** The smaller of two lengths, with no branch. {@code Math.min} of longs may compile to one, which ragged items would mispredict. */
    public static long least(long first, long second) {
        return second + ((first - second) & ((first - second) >> 63));
    }

    /** How many of the kept elements come from the item's start. The others come from its end. */
    public long first(long own) {
        return own > length ? head : own;
    }

    /** The padding before an item. */
    public long before(long own) {
        return ((length - kept(own)) * halvesBefore) >> 1;
    }
}
