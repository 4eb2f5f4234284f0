package dev.tilework.internal.cpu.transpose;

import static java.lang.Math.ceilDiv;

import dev.tilework.internal.cpu.jit.Copier;
import dev.tilework.internal.cpu.loop.LoopNest;
import dev.tilework.internal.cpu.loop.ParallelLoop;
import dev.tilework.internal.cpu.loop.StridedMover;
import dev.tilework.internal.cpu.loop.Task;
import dev.tilework.internal.cpu.tile.Passes;
import dev.tilework.internal.move.Dim;
import java.lang.foreign.MemorySegment;
import java.util.stream.LongStream;
import java.util.stream.Stream;

/**
 * A region whose source is contiguous across the target's rows, and long both ways. Each tile is read line by line into a
 * {@link TransposeBuffer}, and converted there if it must be, so that memory is read and written in long runs.
 *
 * <p>The nest has its outer dims first, then those that count the target's rows, and last those that count the source's
 * lines. Several short dims that follow each other in memory serve as one long one.
 */
public final class Transposer implements ParallelLoop {
    /** Lines up to this long are read whole, since the processor would fetch the rest of a line anyway. */
    private static final int LINE_BYTES = 2304;

    /** A matrix with a shorter side is moved as fast piece by piece. */
    private static final int MIN_SIDE = 16;

    /** Lines and rows of so many bytes are read and written at a good speed. */
    private static final int LONG_BYTES = 512;

    /** Short lines are staged a few groups at a time. Longer batches would read the source out of order. */
    private static final int BATCH_BYTES = 2048;

    private final LoopNest nest;
    private final int firstRowDim;
    private final int firstLineDim;
    private final long rows;
    private final long lines;

    /** The lines that are adjacent in the target. If there are more, they go on at the stride of their first dim. */
    private final long adjacent;

    private final int piece;
    private final int tileRows;
    private final int tileLines;

    /** The longs between the buffer's groups of lines. */
    private final int pitch;

    private final Passes passes;

    private Transposer(LoopNest nest, int firstRowDim, int firstLineDim, long adjacent, Passes passes) {
        this.nest = nest;
        this.firstRowDim = firstRowDim;
        this.firstLineDim = firstLineDim;
        this.adjacent = adjacent;
        this.passes = passes;
        piece = (int) nest.piece();
        lines = nest.sizeUnder(firstLineDim - 1) / piece;
        rows = nest.sizeUnder(firstRowDim - 1) / piece / lines;
        // Bytes need twice as many lines, or the target's rows would be too short.
        tileRows = (int) ceilDiv(rows, ceilDiv(rows * piece, piece == 1 ? LINE_BYTES / 2 : LINE_BYTES));
        // An odd number of cache lines spreads a column over the cache's sets.
        pitch = (ceilDiv(tileRows * piece, 64) | 1) * 8;
        int most = Math.min(TransposeBuffer.PLANE * piece / pitch, TransposeBuffer.ROW_LONGS) * side();
        tileLines = (int) (adjacent < lines ? most / adjacent * adjacent : most);
    }

    /**
     * Null if the region is no transpose, or is better written as rows because one side is {@code narrow} and the other
     * long. {@code passes} is null for a copy.
     */
    public static Transposer of(LoopNest nest, Passes passes, boolean narrow) {
        int closer = nest.closerInSource();
        long piece = nest.piece();
        if (closer < 0
                || Long.BYTES % piece != 0
                || Math.min(nest.region().targetBits(), nest.region().sourceBits()) < 8
                || nest.dim(nest.last()).target() != piece
                || Math.abs(nest.dim(closer).source()) != nest.sourcePiece()) {
            return null;
        }
        long longest = Math.max(nest.dim(closer).extent(), nest.dim(nest.last()).extent());
        LoopNest order = nest.moved(closer, nest.last() - 1);
        int firstRowDim = nest.last() - 1;
        int firstLineDim = nest.last();
        long rows = order.dim(firstRowDim).extent();
        long lines = order.dim(firstLineDim).extent();
        for (boolean grew = true; grew; ) {
            Dim row = order.dim(firstRowDim);
            int nextRow = firstRowDim - 1;
            while (nextRow >= 0
                    && (order.dim(nextRow).source() != row.extent() * row.source()
                            || order.dim(nextRow).entry() != row.extent() * row.entry())) {
                nextRow--;
            }
            boolean moreRows = nextRow >= 0 && rows * piece < LONG_BYTES;
            boolean moreLines = firstRowDim > 0
                    && lines * piece < LONG_BYTES
                    && order.dim(firstRowDim - 1).target() == lines * piece;
            grew = moreRows || moreLines;
            if (moreRows && (rows <= lines || !moreLines)) {
                order = order.moved(nextRow, --firstRowDim);
                rows *= order.dim(firstRowDim).extent();
            } else if (moreLines) {
                order = order.moved(--firstRowDim, --firstLineDim);
                lines *= order.dim(firstLineDim).extent();
            }
        }
        long adjacent = lines;
        if (firstRowDim > 0 && lines * piece < LONG_BYTES / 2) {
            order = order.moved(--firstRowDim, --firstLineDim);
            lines *= order.dim(firstLineDim).extent();
        }
        boolean pays = Math.min(rows, adjacent) >= MIN_SIDE && (!narrow || longest < MIN_SIDE);
        return pays ? new Transposer(order, firstRowDim, firstLineDim, adjacent, passes) : null;
    }

    /** The lines in a group: as many as a long has pieces. */
    private int side() {
        return Long.BYTES / piece;
    }

    @Override
    public long cost() {
        return nest.cost();
    }

    private long cut(long part) {
        long tiles = nest.sizeUnder(-1) / (rows * lines * piece) * ceilDiv(lines, tileLines) * ceilDiv(rows, tileRows);
        return part == cost() ? tiles : (long) Math.ceil((double) part / cost() * tiles);
    }

    /** A tile's index of the outer dims, its first line and its first row. */
    private record TileOrigin(long outer, long line, long row) {}

    private TileOrigin origin(long tile) {
        long across = ceilDiv(rows, tileRows);
        long down = ceilDiv(lines, tileLines);
        return new TileOrigin(tile / across / down, tile / across % down * tileLines, tile % across * tileRows);
    }

    @Override
    public void run(Task task, long from, long to) {
        long[] index = new long[nest.dims().length];
        for (long tile = cut(from); tile < cut(to); tile++) {
            TileOrigin origin = origin(tile);
            int height = (int) Math.min(tileLines, lines - origin.line);
            int length = (int) Math.min(tileRows, rows - origin.row);
            nest.place(index, 0, firstRowDim, origin.outer);
            nest.place(index, firstRowDim, firstLineDim, origin.row);
            read(task, index, origin.line, height, length);
            nest.place(index, firstLineDim, index.length, origin.line);
            write(task, index, origin.row, height, length);
        }
    }

    private void read(Task task, long[] index, long firstLine, int height, int length) {
        MemorySegment memory = task.scratch().memory(TransposeBuffer.LONGS);
        Dim line = nest.dim(nest.last());
        int side = side();
        Dim row = nest.dim(firstLineDim - 1);
        Dim along = new Dim(length, row.source(), piece, row.entry());
        StridedMover reader = new StridedMover(task, nest, passes, nest.source(task), memory);
        int batch = side * Math.max(BATCH_BYTES / (Long.BYTES * length), 1);
        for (int next = 0, count; next < height; next += count) {
            nest.place(index, firstLineDim, index.length, firstLine + next);
            count = (int) Math.min(Math.min(height - next, batch), line.extent() - index[nest.last()]);
            long from = nest.from(task, index);
            long entry = nest.entry(index);
            for (int i = 0; i < Math.min(side, count); i++) {
                long at = TransposeBuffer.plane((next + i) & (side - 1), piece)
                        + (long) (next + i) * piece / Long.BYTES * pitch;
                Dim down = new Dim(ceilDiv(count - i, side), side * line.source(), 8L * pitch, side * line.entry());
                reader.move(from + i * line.source(), Long.BYTES * at, entry + i * line.entry(), down, along);
            }
        }
        TransposeBuffer.transposeGroups(
                task.scratch().longs(TransposeBuffer.LONGS), piece, ceilDiv(height, side) * pitch);
    }

    private void write(Task task, long[] index, long firstRow, int height, int length) {
        long[] buffer = task.scratch().longs(TransposeBuffer.LONGS);
        MemorySegment memory = task.scratch().memory(TransposeBuffer.LONGS);
        int side = side();
        MemorySegment target = nest.target(task);
        long width = Math.min(adjacent, height) * piece;
        Dim folds =
                new Dim(ceilDiv(height, adjacent), width, nest.dim(firstLineDim).target());
        Dim row = nest.dim(firstLineDim - 1);
        for (int column = 0; column * side < length; column += TransposeBuffer.ROWS) {
            for (int plane = 0; plane < side; plane++) {
                TransposeBuffer.gatherRows(
                        buffer, TransposeBuffer.plane(plane, piece) + column, pitch, ceilDiv(height, side));
                int present = Math.min(TransposeBuffer.ROWS, ceilDiv(length - plane, side) - column);
                for (int next = 0, count; next < present; next += count) {
                    nest.place(index, firstRowDim, firstLineDim, firstRow + (long) (column + next) * side + plane);
                    count = (int) Math.min(present - next, ceilDiv(row.extent() - index[firstLineDim - 1], side));
                    Dim down = new Dim(
                            count, TransposeBuffer.gathered(1) - TransposeBuffer.gathered(0), side * row.target());
                    Copier.copy(
                            memory, TransposeBuffer.gathered(next), target, nest.to(task, index), width, down, folds);
                }
            }
        }
    }

    @Override
    public Stream<Stretch> written(long from, long to) {
        return LongStream.range(cut(from), cut(to))
                .mapToObj(this::origin)
                .flatMap(origin -> LongStream.range(origin.row, Math.min(origin.row + tileRows, rows))
                        .mapToObj(row -> (origin.outer * rows + row) * lines)
                        .flatMap(start ->
                                nest.written(start + origin.line, start + Math.min(origin.line + tileLines, lines))));
    }

    @Override
    public Stream<String> routines() {
        return Stream.of("Transposer");
    }
}
