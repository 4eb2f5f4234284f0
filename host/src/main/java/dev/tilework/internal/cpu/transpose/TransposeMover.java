package dev.tilework.internal.cpu.transpose;

import static java.lang.Math.ceilDiv;

import dev.tilework.internal.cpu.convert.Conversion;
import dev.tilework.internal.cpu.jit.Specialised;
import dev.tilework.internal.cpu.rows.PlaneMover;
import dev.tilework.internal.cpu.rows.RowMover;
import dev.tilework.internal.cpu.walk.Copier;
import dev.tilework.internal.cpu.walk.Dim;
import dev.tilework.internal.cpu.walk.Mover;
import dev.tilework.internal.cpu.walk.Nest;
import dev.tilework.internal.cpu.walk.Task;
import dev.tilework.internal.cpu.walk.Walk;
import java.lang.foreign.MemorySegment;
import java.util.Optional;

/**
 * Moves a plane whose source is contiguous down the target's columns. Each tile is read line by line into a {@link Stage},
 * and converted there if it must be, so that memory is read and written in long stretches.
 */
public final class TransposeMover implements Mover {
    /** A smaller plane does as well piece by piece. */
    private static final int MIN_PIECES = 256;

    /** Lines up to this long are read whole, since the processor would fetch the rest of a line anyway. */
    private static final int LINE_BYTES = 2304;

    /** From this length on, a target row is gathered first. A bulk copy keeps more cache misses in flight than a loop of longs. */
    private static final int GATHERED_BYTES = 384;

    /** Short lines are staged a few groups at a time. Longer batches would read the source out of order. */
    private static final int BATCH_BYTES = 2048;

    interface Loop {
        void write(long[] stage, int pitch, MemorySegment target, long to, long stride, int rows, int rowBytes);
    }

    /** Puts some source lines into the stage. {@code from} and {@code entry} are for line 0. */
    private interface Stager {
        void stage(Task task, MemorySegment source, long from, long entry, long firstLine, int lines, int length);
    }

    /** A tile has lines of {@code length} pieces. Its groups of lines are {@code pitch} longs apart in the stage. */
    private record Shape(int piece, int lines, int length, int pitch) {
        static Shape of(int piece, long length) {
            // Bytes need twice as many lines, or the target's rows would be too short.
            long lineBytes = piece == 1 ? LINE_BYTES / 2 : LINE_BYTES;
            int kept = (int) ceilDiv(length, ceilDiv(length * piece, lineBytes));
            // An odd number of cache lines spreads a column over the cache's sets.
            int pitch = (ceilDiv(kept * piece, 64) | 1) * 8;
            int most = Math.min(Stage.PLANE * piece / pitch, Stage.ROW_LONGS) * (Long.BYTES / piece);
            return new Shape(piece, most, kept, pitch);
        }

        int side() {
            return Long.BYTES / piece;
        }

        /** Where a line of a tile starts in the stage, in bytes. */
        long start(int line) {
            return (long) Long.BYTES * (Stage.plane(line & (side() - 1), piece) + (line * piece / Long.BYTES) * pitch);
        }
    }

    /**
     * Lines that follow each other in the source, but make several short rows in the target, as in a padded map. A tile takes
     * many folds of {@code lines} lines, which lie {@code stride} apart in the target.
     */
    private record Fold(int lines, long stride, RowMover mover) {}

    private final Dim row;
    private final boolean linesFirst;
    private final Shape shape;
    private final Stager stager;
    private final Fold fold;
    private final Specialised<Loop> loops;

    private TransposeMover(Dim row, boolean linesFirst, Shape shape, Stager stager, Fold fold) {
        this.fold = fold == null ? new Fold(1, shape.piece, null) : fold;
        this.row = row;
        this.linesFirst = linesFirst;
        this.shape = shape;
        this.stager = stager;
        loops = Specialised.of(TransposeLoop.class, shape.piece);
    }

    /** For one region. {@code conversion} is null for a copy. */
    public static Optional<Walk> walk(Nest nest, Conversion conversion) {
        int closer = nest.closerInSource();
        Dim row = nest.dim(closer);
        Dim line = nest.dim(nest.last());
        long piece = nest.piece();
        boolean fits = nest.hasWordPieces()
                && nest.region().targetBits() >= 8
                && nest.region().sourceBits() >= 8
                && line.target() == piece
                && Math.abs(row.source()) == nest.sourcePiece()
                && Math.min(row.extent(), line.extent()) > WeaveMover.MAX_PLANES
                && row.extent() * line.extent() >= MIN_PIECES;
        if (!fits) {
            return Optional.empty();
        }
        Shape shape = Shape.of((int) piece, row.extent());
        Dim down = new Dim(
                shape.lines / shape.side(),
                shape.side() * line.source(),
                (long) Long.BYTES * shape.pitch,
                shape.side() * line.entry());
        Dim along = new Dim(shape.length, row.source(), piece, row.entry());
        Mover mover = conversion == null ? new PlaneMover(piece, down, along) : conversion.mover(down, along);
        Stager stager = byPlanes(mover, line, shape);
        Dim above = nest.dim(nest.last() - 1);
        long rowBytes = line.extent() * piece;
        if (closer < nest.last() - 1
                && rowBytes < GATHERED_BYTES
                && line.extent() <= shape.lines
                && above.source() == line.extent() * line.source()
                && above.entry() == line.extent() * line.entry()) {
            Fold fold =
                    new Fold((int) line.extent(), above.target(), new RowMover(rowBytes, rowBytes, above.target(), 1));
            Nest folds = nest.aroundLastDim();
            return Optional.of(Walk.ofPlanes(
                    folds.moved(closer, folds.last() - 1), new TransposeMover(row, false, shape, stager, fold)));
        }
        // Threads share the outer dim, so that is the longer one.
        boolean linesFirst = line.extent() > row.extent();
        return Optional.of(Walk.ofPlanes(
                nest.moved(closer, linesFirst ? nest.last() : nest.last() - 1),
                new TransposeMover(row, linesFirst, shape, stager, null)));
    }

    private static Stager byPlanes(Mover mover, Dim line, Shape shape) {
        int side = shape.side();
        int batch = side * Math.max(BATCH_BYTES / (Long.BYTES * shape.length), 1);
        return (task, source, from, entry, firstLine, lines, length) -> {
            MemorySegment stage = Stage.memory(task);
            for (int first = 0; first < lines; first += batch) {
                int end = Math.min(first + batch, lines);
                for (int i = first; i < Math.min(first + side, end); i++) {
                    mover.move(
                            task,
                            source,
                            from + (firstLine + i) * line.source(),
                            stage,
                            shape.start(i),
                            entry + (firstLine + i) * line.entry(),
                            ceilDiv(end - i, side),
                            length);
                }
            }
        };
    }

    /** For a stack on the last axis. */
    public static Optional<Walk> walk(Lines inputs) {
        Nest nest = inputs.nest();
        Dim row = nest.dim(nest.last() - 1);
        if (inputs.count() <= WeaveMover.MAX_PLANES || row.extent() < Walk.MIN_PIXELS) {
            return Optional.empty();
        }
        Shape shape = Shape.of((int) nest.piece(), row.extent());
        Stager stager = (task, _, from, _, firstLine, lines, length) -> {
            for (int i = 0; i < lines; i++) {
                int line = (int) firstLine + i;
                Copier.copy(
                        inputs.memory(task, line),
                        inputs.position(task, line, from),
                        Stage.memory(task),
                        shape.start(i),
                        (long) length * shape.piece);
            }
        };
        return Optional.of(Walk.ofPlanes(nest, new TransposeMover(row, false, shape, stager, null)));
    }

    @Override
    public void move(
            Task task,
            MemorySegment source,
            long from,
            MemorySegment target,
            long to,
            long entry,
            long outer,
            long inner) {
        long lines = (linesFirst ? outer : inner) * fold.lines;
        int tileLines = shape.lines / fold.lines * fold.lines;
        long rows = linesFirst ? inner : outer;
        long[] stage = task.scratch().longs(Stage.LONGS);

        for (long line = 0; line < lines; line += tileLines) {
            int height = (int) Math.min(tileLines, lines - line);
            for (long first = 0; first < rows; first += shape.length) {
                int length = (int) Math.min(shape.length, rows - first);
                stager.stage(
                        task, source, from + first * row.source(), entry + first * row.entry(), line, height, length);
                Stage.turn(stage, shape.piece, ceilDiv(height, shape.side()) * shape.pitch);
                long at = to + first * row.target() + line / fold.lines * fold.stride;
                int rowBytes = height * shape.piece;
                if (rowBytes < GATHERED_BYTES && fold.mover == null) {
                    loops.on(target, target).write(stage, shape.pitch, target, at, row.target(), length, rowBytes);
                } else {
                    writeLongRows(task, target, at, length, rowBytes);
                }
            }
        }
    }

    private void writeLongRows(Task task, MemorySegment target, long to, int rows, int rowBytes) {
        long[] stage = task.scratch().longs(Stage.LONGS);
        MemorySegment memory = Stage.memory(task);
        int side = shape.side();
        int folds = rowBytes / (fold.lines * shape.piece);
        for (int column = 0; column * side < rows; column += Stage.ROWS) {
            for (int plane = 0; plane < side; plane++) {
                Stage.gatherRows(
                        stage, Stage.plane(plane, shape.piece) + column, shape.pitch, ceilDiv(rowBytes, Long.BYTES));
                for (int i = 0, own = column * side + plane; i < Stage.ROWS && own < rows; i++, own += side) {
                    if (fold.mover == null) {
                        Copier.copy(memory, Stage.gathered(i), target, to + own * row.target(), rowBytes);
                    } else {
                        fold.mover.copy(memory, Stage.gathered(i), target, to + own * row.target(), folds);
                    }
                }
            }
        }
    }
}
