package dev.tilework.internal.cpu.transpose;

/** One level of a transpose inside longs: two words trade the odd fields of the first for the even fields of the second. */
final class Butterfly {
    static final long BYTES = 0x00FF_00FF_00FF_00FFL;
    static final long SHORTS = 0x0000_FFFF_0000_FFFFL;
    static final long INTS = 0x0000_0000_FFFF_FFFFL;

    private Butterfly() {}

    /** The even fields of both words, in turn. {@code even} masks those fields. */
    static long evens(long first, long second, int bits, long even) {
        return first ^ ((((first >>> bits) ^ second) & even) << bits);
    }

    static long odds(long first, long second, int bits, long even) {
        return second ^ (((first >>> bits) ^ second) & even);
    }
}
