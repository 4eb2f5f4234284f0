package dev.tilework.internal.cpu.jit;

import dev.tilework.internal.move.Step;
import java.util.List;

/**
 * A run of bytes, or one converted element. A fill is a copy from a cursor that stands still.
 *
 * @param from its offset from the position of cursor {@code source}
 * @param looksUp whether a table has the result of its steps
 */
public record RowPiece(int source, int from, int target, int to, int bytes, List<Step> steps, boolean looksUp) {

    @Override
    public boolean equals(Object other) {
        return other instanceof RowPiece piece
                && source == piece.source
                && from == piece.from
                && target == piece.target
                && to == piece.to
                && bytes == piece.bytes
                && looksUp == piece.looksUp
                && Step.planAlike(steps, piece.steps);
    }

    @Override
    public int hashCode() {
        return (from * 31 + to) * 31 + bytes;
    }
}
