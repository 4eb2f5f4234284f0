package dev.tilework.internal.cpu.ragged;

import static java.lang.Math.ceilDiv;

import dev.tilework.internal.backend.Executable;
import dev.tilework.internal.backend.Operands;
import dev.tilework.internal.backend.Plan;
import dev.tilework.internal.backend.Template;
import dev.tilework.internal.backend.Tiling;
import dev.tilework.internal.cpu.jit.Copier;
import dev.tilework.internal.cpu.tile.Passes;
import dev.tilework.internal.cpu.tile.Tile;
import dev.tilework.internal.cpu.walk.Task;
import dev.tilework.internal.move.Ragged;
import dev.tilework.internal.number.Fill;
import java.lang.foreign.MemorySegment;

/** Writes a padded batch and its mask straight from Java arrays, into two dense operands. */
public final class RaggedWriter implements Executable, Tiling {
    /** A row must fit a tile. Longer ones pay for a plan, and are shared among threads. */
    public static final int MAX_LENGTH = Tile.ELEMENTS;

    private final Object[] rows;
    private final Ragged batch;

    public RaggedWriter(Ragged batch) {
        this.rows = batch.rows();
        this.batch = batch;
    }

    @Override
    public void run(Operands operands) {
        try (Task task = new Task(operands)) {
            Tile tile = task.scratch().tile();
            Passes passes = new Passes(batch.steps());
            // As many rows as fit share a tile, and so the passes' start.
            for (int first = 0, end = 0; first < rows.length; first = end) {
                int count = 0;
                for (; end < rows.length && count + batch.kept()[end] <= Tile.ELEMENTS; count += batch.kept()[end++]) {
                    System.arraycopy(
                            rows[end], batch.skipped()[end], tile.array(batch.rowType()), count, batch.kept()[end]);
                }
                tile.shape(1, count);
                writeValues(task, passes.run(tile, task.arguments(), false, batch.valueType()), first, end);
            }
            writeMask(task);
        }
    }

    private void writeValues(Task task, MemorySegment converted, int first, int end) {
        MemorySegment target = task.memory(0);
        MemorySegment fill = task.scratch().pattern(batch.fill());
        long size = batch.valueType().wholeBytes();
        long rowBytes = batch.length() * size;
        long from = 0;
        for (int row = first; row < end; row++) {
            long at = task.offset(0) + row * rowBytes;
            long before = batch.before()[row] * size;
            long kept = batch.kept()[row] * size;
            Copier.fill(fill, target, at, before);
            Copier.copy(converted, from, target, at + before, kept);
            Copier.fill(fill, target, at + before + kept, rowBytes - before - kept);
            from += kept;
        }
    }

    /** From its data on, a row of the mask is a window on one row that is all present and one that is all absent. */
    private void writeMask(Task task) {
        MemorySegment target = task.memory(1);
        long size = batch.maskType().wholeBytes();
        long rowBytes = batch.length() * size;
        MemorySegment edge = task.scratch().memory((int) ceilDiv(2 * rowBytes, Long.BYTES));
        Copier.fill(task.scratch().pattern(batch.present()), edge, 0, rowBytes);
        MemorySegment absent = task.scratch().pattern(Fill.ZERO);
        Copier.fill(absent, edge, rowBytes, rowBytes);
        for (int row = 0; row < rows.length; row++) {
            long at = task.offset(1) + row * rowBytes;
            long before = batch.before()[row] * size;
            Copier.fill(absent, target, at, before);
            Copier.copy(edge, rowBytes - batch.kept()[row] * size, target, at + before, rowBytes - before);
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
        return rows.length + " rows of " + batch.length();
    }
}
