package dev.tilework.internal.cpu.ragged;

import static java.lang.Math.ceilDiv;

import dev.tilework.internal.backend.Executable;
import dev.tilework.internal.backend.Operands;
import dev.tilework.internal.backend.Plan;
import dev.tilework.internal.backend.Template;
import dev.tilework.internal.backend.Tiling;
import dev.tilework.internal.cpu.jit.Copier;
import dev.tilework.internal.cpu.loop.Task;
import dev.tilework.internal.cpu.tile.Passes;
import dev.tilework.internal.cpu.tile.Tile;
import dev.tilework.internal.move.Fit;
import dev.tilework.internal.move.Ragged;
import dev.tilework.internal.number.Fill;
import java.lang.foreign.MemorySegment;

/** Writes a padded batch and its mask straight from Java arrays, into two dense operands. */
public final class RaggedWriter implements Executable, Tiling {
    /** A row must fit a tile. Longer ones pay for a plan, and are shared among threads. */
    public static final int MAX_LENGTH = Tile.ELEMENTS;

    private final Object[] rows;
    private final int[] lengths;
    private final Fit fit;
    private final Ragged batch;

    public RaggedWriter(Ragged batch) {
        this.rows = batch.rows();
        this.lengths = batch.lengths();
        this.fit = batch.fit();
        this.batch = batch;
    }

    @Override
    public void run(Operands operands) {
        try (Task task = new Task(operands)) {
            Tile tile = task.scratch().tile();
            Passes passes = new Passes(batch.steps());
            Object staged = tile.array(batch.rowType());
            long valueBytes = fit.length() * batch.valueType().wholeBytes();
            long maskBytes = fit.length() * batch.maskType().wholeBytes();
            MemorySegment fills = task.scratch().memory((int) ceilDiv(Math.max(valueBytes, 2 * maskBytes), Long.BYTES));
            Copier.fill(task.scratch().pattern(batch.fill()), fills, 0, valueBytes);
            // As many rows as fit share a tile, since each pass is slow to start.
            for (int first = 0, end = 0; first < rows.length; first = end) {
                int count = 0;
                while (end < rows.length
                        && count < passes.elements() / 2
                        && count + fit.kept(lengths[end]) <= Tile.ELEMENTS) {
                    count += stage(end++, staged, count);
                }
                tile.shape(1, count);
                writeValues(task, passes.run(tile, task.arguments(), false, batch.valueType()), fills, first, end);
            }
            writeMask(task, fills, maskBytes);
        }
    }

    /** Copies what is kept of a row, and returns its length. */
    private int stage(int row, Object staged, int at) {
        int kept = (int) fit.kept(lengths[row]);
        int first = (int) fit.first(lengths[row]);
        int start = batch.starts() == null ? 0 : batch.starts()[row];
        System.arraycopy(rows[row], start, staged, at, first);
        if (first < kept) {
            System.arraycopy(rows[row], start + lengths[row] - (kept - first), staged, at + first, kept - first);
        }
        return kept;
    }

    private void writeValues(Task task, MemorySegment converted, MemorySegment fills, int first, int end) {
        MemorySegment target = task.memory(0);
        Copier.CopyLoop values = Copier.between(converted, target, end - first);
        Copier.CopyLoop padding = Copier.between(fills, target, end - first);
        long size = batch.valueType().wholeBytes();
        long rowBytes = fit.length() * size;
        long from = 0;
        for (int row = first; row < end; row++) {
            long at = task.offset(0) + row * rowBytes;
            long before = fit.before(lengths[row]) * size;
            long kept = fit.kept(lengths[row]) * size;
            if (before > 0) {
                padding.copy(fills, 0, 0, target, at, 0, before, 1);
            }
            values.copy(converted, from, 0, target, at + before, 0, kept, 1);
            padding.copy(fills, 0, 0, target, at + before + kept, 0, rowBytes - before - kept, 1);
            from += kept;
        }
    }

    /**
     * Builds one row that is all present and one that is all absent. After any left padding, each mask row is a slice
     * of those.
     */
    private void writeMask(Task task, MemorySegment edge, long rowBytes) {
        MemorySegment target = task.memory(1);
        Copier.fill(task.scratch().pattern(batch.present()), edge, 0, rowBytes);
        Copier.fill(task.scratch().pattern(Fill.ZERO), edge, rowBytes, rowBytes);
        Copier.CopyLoop windows = Copier.between(edge, target, rows.length);
        long size = batch.maskType().wholeBytes();
        for (int row = 0; row < rows.length; row++) {
            long at = task.offset(1) + row * rowBytes;
            long before = fit.before(lengths[row]) * size;
            if (before > 0) {
                windows.copy(edge, rowBytes, 0, target, at, 0, before, 1);
            }
            windows.copy(
                    edge, rowBytes - fit.kept(lengths[row]) * size, 0, target, at + before, 0, rowBytes - before, 1);
        }
    }

    @Override
    public Plan<RaggedWriter> plan() {
        return new Plan<>(
                batch.steps().isEmpty() ? Template.STRIDED_COPY : Template.CONVERT,
                "the rows are Java arrays, which are written with no plan",
                this,
                1,
                1,
                0);
    }

    @Override
    public String routine() {
        return "RaggedWriter";
    }

    @Override
    public String toString() {
        return rows.length + " rows of " + fit.length();
    }
}
