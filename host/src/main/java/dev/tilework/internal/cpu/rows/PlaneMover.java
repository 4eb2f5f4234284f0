package dev.tilework.internal.cpu.rows;

import dev.tilework.internal.cpu.walk.Dim;
import dev.tilework.internal.cpu.walk.Mover;
import dev.tilework.internal.cpu.walk.Task;
import java.lang.foreign.MemorySegment;

/** Copies rows of pieces into contiguous rows, whose length may differ from call to call. */
public final class PlaneMover implements Mover {
    private final long piece;
    private final Dim down;
    private final Dim along;

    /** Of whole rows, or of the pieces of one if they are not contiguous in the source. */
    private final RowMover mover;

    public PlaneMover(long piece, Dim down, Dim along) {
        this.piece = piece;
        this.down = down;
        this.along = along;
        mover = along.source() == piece
                ? new RowMover(along.extent() * piece, down.source(), down.target(), 1)
                : new RowMover(piece, along.source(), piece, along.extent());
    }

    @Override
    public void move(
            Task task,
            MemorySegment source,
            long from,
            MemorySegment target,
            long to,
            long entry,
            long rows,
            long columns) {
        if (along.source() != piece) {
            for (long row = 0; row < rows; row++) {
                mover.copy(source, from + row * down.source(), target, to + row * down.target(), (int) columns);
            }
        } else if (columns == along.extent()) {
            mover.copy(source, from, target, to, (int) rows);
        } else {
            RowMover.copyEach(source, from, down.source(), target, to, down.target(), columns * piece, (int) rows);
        }
    }
}
