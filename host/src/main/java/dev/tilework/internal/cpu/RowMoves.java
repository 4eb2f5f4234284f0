package dev.tilework.internal.cpu;

import static java.lang.Math.ceilDiv;

import dev.tilework.internal.backend.HostBuffer;
import java.lang.foreign.MemorySegment;
import java.util.List;
import java.util.Objects;
import java.util.Optional;

/**
 * Writes dense rows in output order, as a list of whole-vector moves; what one writes past its column, the next overwrites.
 * With a different segment at every move, the JIT's checks would cost more than the memory, so the loop takes raw addresses.
 * That is safe because the bounds are checked here, and only Tilework's own pinned memory comes this way.
 */
final class RowMoves {
    /** Longer rows are long enough for each column's own loop. */
    private static final int MAX_MOVES = 256;

    private static final int ROWS_PER_CALL = 256;

    /** About as many streams as a processor prefetches by itself. */
    private static final int FOLLOWED_STREAMS = 30;

    private final int moveBytes;
    private final long[] sources;
    private final long[] current;
    private final int[] strides;
    private final int[] columns;

    /** A fill stays where it is when a call shifts the inputs. */
    private final boolean[] shifts;

    private final Task task;
    private final List<Column> leaves;
    private final MemorySegment target;
    private final long rowBytes;

    private RowMoves(Task task, List<Column> leaves, MemorySegment target, long rowBytes, int moveBytes, int count) {
        this.task = task;
        this.leaves = leaves;
        this.target = target;
        this.rowBytes = rowBytes;
        this.moveBytes = moveBytes;
        sources = new long[count];
        current = new long[count];
        strides = new int[count];
        columns = new int[count];
        shifts = new boolean[count];
        int move = 0;
        for (Column leaf : leaves) {
            for (int done = 0; done < leaf.width(); done += moveBytes, move++) {
                columns[move] = (int) (leaf.start() - leaves.getFirst().start()) + done;
                if (leaf instanceof Column.Source source) {
                    sources[move] = source.memory().address() + source.offset() + done;
                    strides[move] = (int) source.stride();
                    shifts[move] = true;
                } else if (leaf instanceof Column.Filled filled) {
                    sources[move] = task.scratch().pattern(filled.fill()).address();
                }
            }
        }
    }

    /** The columns must be adjacent, and fill the target's rows. */
    static Optional<RowMoves> of(Task task, List<Column> leaves, MemorySegment target, int vectorBytes) {
        long rowBytes = leaves.getLast().start()
                + leaves.getLast().width()
                - leaves.getFirst().start();
        // A 64-byte store nearly always straddles two cache lines, which short columns do not repay.
        int moveBytes = rowBytes <= 32L * leaves.size() ? Math.min(vectorBytes, 32) : vectorBytes;
        long count = 0;
        for (Column leaf : leaves) {
            count += ceilDiv(leaf.width(), moveBytes);
            if (leaf instanceof Column.Source source && (source.stride() < 0 || source.stride() > Integer.MAX_VALUE)) {
                return Optional.empty();
            }
        }
        return HostBuffer.NATIVE_ACCESS && count <= MAX_MOVES && task.ownsAllMemory()
                ? Optional.of(new RowMoves(task, leaves, target, rowBytes, moveBytes, (int) count))
                : Optional.empty();
    }

    /** Writes the rows whose moves stay inside the sources and inside these {@code count} rows, and returns how many. */
    long write(RowLoops loops, long shift, long to, long count) {
        long start = to + leaves.getFirst().start();
        Objects.checkFromIndexSize(start, count * rowBytes, target.byteSize());
        long rows = count - ceilDiv(moveBytes, rowBytes);
        for (Column leaf : leaves) {
            if (leaf instanceof Column.Source source) {
                long first = Objects.checkIndex(
                        source.offset() + shift, source.memory().byteSize());
                long spare = source.memory().byteSize() - first - ceilDiv(source.width(), moveBytes) * moveBytes;
                if (spare < 0 || spare < (rows - 1) * source.stride()) {
                    rows = spare < 0 ? 0 : spare / source.stride() + 1;
                }
            }
        }
        for (long row = 0; row < rows; row += ROWS_PER_CALL) {
            for (int move = 0; move < sources.length; move++) {
                current[move] = sources[move] + (shifts[move] ? shift : 0) + row * strides[move];
            }
            int height = (int) Math.min(ROWS_PER_CALL, rows - row);
            for (int i = 0; leaves.size() > FOLLOWED_STREAMS && i < leaves.size(); i++) {
                if (leaves.get(i) instanceof Column.Source source && source.stride() <= 64) {
                    task.prefetch(
                            source.memory(),
                            source.offset() + shift + row * source.stride(),
                            (height - 1) * source.stride() + source.width());
                }
            }
            loops.move(
                    current, strides, columns, moveBytes, height, target.address() + start + row * rowBytes, rowBytes);
        }
        return Math.max(rows, 0);
    }
}
