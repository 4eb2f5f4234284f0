package dev.tilework.internal.cpu.resample;

import dev.tilework.internal.cpu.tile.Tile;
import dev.tilework.internal.image.Rounding;

/**
 * The arithmetic of one type of image, on lines of one channel. A sum is built a few taps at a time: each call adds them to
 * {@code prior}, which is {@link #nothing} at first, and a call that has a rounding finishes the sum.
 *
 * @param <A> an array of ints or of floats
 */
interface Sums<A> {
    int MAX_LINE = 1280;

    /** Lines of a whole number of pages would share their cache sets. */
    int LENGTH = MAX_LINE + 44;

    A newLine();

    A nothing();

    /** The array in which a tile's passes take this type. */
    A of(Tile tile);

    /** The bits that a channel takes in a word once it has been resampled across. */
    int bitsAfter(Rounding across);

    /**
     * Puts a line in the bit field of each word that starts at {@code shift}. The other fields are cleared unless
     * {@code keeps}.
     */
    void pack(A line, int shift, boolean keeps, int[] words, int count);

    void unpack(int[] words, int shift, int bits, A line, int count);

    /** Adds one channel of two lines of pixel words, with weights for each pixel. */
    void addPixels(
            A prior,
            Pixels pixels,
            int channel,
            int[] firstWeights,
            int[] secondWeights,
            A sum,
            int count,
            Rounding rounding);

    /** Adds the first {@code taps} of four lines, with one weight for each line. */
    void addLines(A prior, A a, A b, A c, A d, int[] weights, int taps, A sum, int count, Rounding rounding);
}
