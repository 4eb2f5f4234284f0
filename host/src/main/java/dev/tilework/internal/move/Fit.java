package dev.tilework.internal.move;

/**
 * How items of any length are brought to one.
 *
 * @param head of an item that is too long, the elements that are kept before its excess; the rest are kept after it
 * @param halvesBefore how much of the padding goes before an item: 0, 1 or 2 halves
 */
public record Fit(long length, long head, int halvesBefore) {
    public long kept(long own) {
        return least(own, length);
    }

    /** For two lengths. {@code Math.min} of longs may become a branch, which ragged items would mispredict. */
    public static long least(long first, long second) {
        return second + ((first - second) & ((first - second) >> 63));
    }

    /** Of the kept elements, those that are the item's first. The others are its last. */
    public long first(long own) {
        return own > length ? head : own;
    }

    /** The padding before an item. */
    public long before(long own) {
        return ((length - kept(own)) * halvesBefore) >> 1;
    }
}
