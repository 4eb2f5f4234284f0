package dev.tilework.internal.cpu.jit;

import java.util.Arrays;
import java.util.List;

/**
 * The shape of one row, which is all that its generated code depends on. Operands, positions, counts and constants are
 * arguments of that code, so batches of every size share it.
 *
 * @param count the number of rows in every call, if that is small and constant, and otherwise 0
 * @param strides the bytes by which each cursor advances from row to row. A cursor is a position in a source or a
 *     target
 */
public record Row(int count, long[] strides, List<RowPiece> pieces) {
    /** Longer runs go to the JVM's copy, whose vector instructions then make up for the cost of the call. */
    public static final int MAX_WORD_BYTES = 32;

    /** From about 20 loads and stores on, the JIT may reach its limit for inlining, and leave a call in the loop. */
    public static final int MAX_ACCESSES = 16;

    /** A call of the JVM's copy counts as this many accesses. */
    public static final int COPY_ACCESSES = 3;

    /** The longest run that is copied as longs. The limit doubles if the row then still fits {@link #MAX_ACCESSES}. */
    int wordBytes() {
        int accesses = 0;
        for (RowPiece piece : pieces) {
            accesses +=
                    piece.bytes() > 2 * MAX_WORD_BYTES ? COPY_ACCESSES : 2 * Math.ceilDiv(piece.bytes(), Long.BYTES);
        }
        return accesses <= MAX_ACCESSES ? 2 * MAX_WORD_BYTES : MAX_WORD_BYTES;
    }

    @Override
    public boolean equals(Object other) {
        return other instanceof Row row
                && count == row.count
                && Arrays.equals(strides, row.strides)
                && pieces.equals(row.pieces);
    }

    @Override
    public int hashCode() {
        return 31 * Arrays.hashCode(strides) + pieces.hashCode();
    }
}
