package dev.tilework.internal.op;

/** An op that can also run by itself, as an eager call. */
public interface Operation extends Transform {
    /** Every argument that decides the regions, apart from the name and the operands' views. Plans are cached by these. */
    long[] parameters();

    /** Whether the result may be the very memory of the input. */
    default boolean worksInPlace() {
        return false;
    }
}
