package dev.tilework.internal.cpu.transpose;

import static java.lang.Math.ceilDiv;

import dev.tilework.internal.cpu.convert.Conversion;
import dev.tilework.internal.cpu.jit.Specialised;
import dev.tilework.internal.cpu.rows.PlaneMover;
import dev.tilework.internal.cpu.walk.Dim;
import dev.tilework.internal.cpu.walk.Mover;
import dev.tilework.internal.cpu.walk.Nest;
import dev.tilework.internal.cpu.walk.Run;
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

    /** Target rows of this length are written at full speed. */
    private static final int ROW_BYTES = 2048;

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
            int most = Math.min(Stage.PLANE * piece / pitch, ROW_BYTES / Long.BYTES) * (Long.BYTES / piece);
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

    private final Dim row;
    private final boolean linesFirst;
    private final Shape shape;
    private final Stager stager;
    private final Specialised<Loop> loops;

    private TransposeMover(Dim row, boolean linesFirst, Shape shape, Stager stager) {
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
        boolean fits = piece <= Long.BYTES
                && Long.bitCount(piece) == 1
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
        // Threads share the outer dim, so that is the longer one.
        boolean linesFirst = line.extent() > row.extent();
        return Optional.of(Walk.ofPlanes(
                nest.moved(closer, linesFirst ? nest.last() : nest.last() - 1),
                new TransposeMover(row, linesFirst, shape, byPlanes(mover, line, shape))));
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
        if (inputs.count() <= WeaveMover.MAX_PLANES || row.extent() < WeaveMover.MIN_PIXELS) {
            return Optional.empty();
        }
        Shape shape = Shape.of((int) nest.piece(), row.extent());
        Stager stager = (task, _, from, _, firstLine, lines, length) -> {
            for (int i = 0; i < lines; i++) {
                int line = (int) firstLine + i;
                Run.copy(
                        inputs.memory(task, line),
                        inputs.position(task, line, from),
                        Stage.memory(task),
                        shape.start(i),
                        (long) length * shape.piece);
            }
        };
        return Optional.of(Walk.ofPlanes(nest, new TransposeMover(row, false, shape, stager)));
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
        long lines = linesFirst ? outer : inner;
        long rows = linesFirst ? inner : outer;
        long[] stage = task.scratch().longs(Stage.LONGS);
        Loop loop = loops.on(target, target);
        for (long line = 0; line < lines; line += shape.lines) {
            int height = (int) Math.min(shape.lines, lines - line);
            for (long first = 0; first < rows; first += shape.length) {
                int length = (int) Math.min(shape.length, rows - first);
                stager.stage(
                        task, source, from + first * row.source(), entry + first * row.entry(), line, height, length);
                Stage.turn(stage, shape.piece, ceilDiv(height, shape.side()) * shape.pitch);
                loop.write(
                        stage,
                        shape.pitch,
                        target,
                        to + first * row.target() + line * shape.piece,
                        row.target(),
                        length,
                        height * shape.piece);
            }
        }
    }
}
