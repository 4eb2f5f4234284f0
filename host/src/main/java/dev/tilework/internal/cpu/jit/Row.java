package dev.tilework.internal.cpu.jit;

import java.util.Arrays;
import java.util.List;

/**
 * What one iteration of a loop moves: all that generated code knows. Operands, positions, counts and constants are its
 * arguments, so batches of every size share a row.
 *
 *  @param count the rows of every call if they are few and always as many, and otherwise 0
 * @param strides the bytes by which each cursor advances at a iteration. A cursor is a position in a source or a target
 */
public record Row(int count, long[] strides, List<RowPiece> pieces) {
    /** The JVM's copy takes longer runs. Its vectors then make up for its start. */
    public static final int MAX_WORD_BYTES = 32;

    /** From about 20 loads and stores on, the JIT may reach its limit for inlining, and leave a call in the loop. */
    public static final int MAX_ACCESSES = 16;

    /** What a call of the JVM's copy counts for. */
    public static final int COPY_ACCESSES = 3;

    /** The longest run that is copied long by long. That may be twice as long if the row has few. */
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
