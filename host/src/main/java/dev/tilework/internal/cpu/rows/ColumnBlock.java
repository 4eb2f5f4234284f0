package dev.tilework.internal.cpu.rows;

import dev.tilework.internal.cpu.jit.Copier;
import dev.tilework.internal.cpu.jit.Row;
import dev.tilework.internal.cpu.jit.RowLoop;
import dev.tilework.internal.cpu.jit.RowPiece;
import dev.tilework.internal.cpu.jit.RowProfile;
import dev.tilework.internal.cpu.loop.LoopNest;
import dev.tilework.internal.cpu.loop.Recording;
import dev.tilework.internal.cpu.loop.Task;
import dev.tilework.internal.move.Source;
import dev.tilework.internal.move.Step;
import java.lang.foreign.MemorySegment;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;

/**
 * Adjacent columns of a row that one generated loop writes together. Until its {@link RowProfile} says that the code is
 * hot and fast, each part is moved by itself.
 *
 * <p>The last dim of a part is its columns, and the other dims are the same for all parts. The generated loop runs over
 * dim {@code along}, and is called once for each index of the outer dim {@code down}.
 */
final class ColumnBlock {
    /**
     * A position in a source or in the target that advances from row to row. Pieces that lie close together share one.
     */
    private record RowCursor(LoopNest nest, boolean writes) {
        long origin() {
            return writes ? nest.to() : nest.from();
        }

        long stride(int dim) {
            return writes ? nest.dim(dim).target() : nest.dim(dim).source();
        }

        /**
         * Whether the other is always less than a row from this one, so that a constant offset from this cursor reaches
         * it.
         */
        boolean holds(RowCursor other, int along) {
            Source source = other.nest.region().source();
            boolean holds =
                    writes == other.writes && (writes || nest.region().source().equals(source));
            for (int dim = 0; holds && dim < nest.last(); dim++) {
                holds = stride(dim) == other.stride(dim);
            }
            return holds && Math.abs(other.origin() - origin()) < Math.clamp(Math.abs(stride(along)), 1, 1 << 20);
        }
    }

    private final List<RegionColumns> parts;
    private final int down;
    private final int along;
    private final boolean eager;
    private final List<RowCursor> cursors = new ArrayList<>();
    private final List<RegionColumns> converted = new ArrayList<>();

    /** Null if code would gain nothing. */
    private final Row row;

    /** How far each cursor advances from one index of the outer dim to the next. */
    private final long[] outerStrides;

    private final double worthOfRow;
    private int constants;

    /** The profile for the kinds of memory that the latest call had. Threads may race to replace it. */
    private RowProfile profile;

    ColumnBlock(List<RegionColumns> parts, int down, int along, int count, boolean eager) {
        this.parts = parts;
        this.down = down;
        this.along = along;
        this.eager = eager;
        List<RowPiece> pieces = new ArrayList<>();
        long work = 0;
        boolean gains = false;
        boolean possible = true;
        for (RegionColumns part : parts) {
            LoopNest nest = part.nest();
            work += nest.sizeUnder(-1) / nest.piece();
            gains |= parts.size() > 1 || nest.piece() <= 2 * Row.MAX_WORD_BYTES;
            possible &= part.compiles()
                    && nest.dim(along).entry() == 0
                    && (!nest.region().isFill() || nest.piece() <= Copier.PATTERN_BYTES);
        }
        for (int i = 0; gains && possible && i < parts.size(); i++) {
            RegionColumns part = parts.get(i);
            for (int column = 0; column < part.columns().extent(); column++) {
                pieces.add(piece(part.with(part.nest().narrowed(part.nest().last(), column, 1))));
            }
        }
        long[] strides = new long[cursors.size()];
        Arrays.setAll(strides, cursor -> cursors.get(cursor).stride(along));
        outerStrides = new long[cursors.size()];
        Arrays.setAll(outerStrides, cursor -> cursors.get(cursor).stride(down));
        row = pieces.isEmpty() ? null : new Row(count, strides, pieces);
        LoopNest first = parts.getFirst().nest();
        worthOfRow = (double) RowProfile.worth(work) * first.sizeUnder(first.last() - 1) / first.sizeUnder(-1);
    }

    private RowPiece piece(RegionColumns column) {
        LoopNest nest = column.nest();
        int source = cursorOf(new RowCursor(nest, false));
        int target = cursorOf(new RowCursor(nest, true));
        if (nest.region().converts()) {
            converted.add(column);
            constants += 3 * nest.region().steps().size();
        }
        int from = (int) (nest.from() - cursors.get(source).origin());
        int to = (int) (nest.to() - cursors.get(target).origin());
        return new RowPiece(
                source, from, target, to, (int) nest.piece(), nest.region().steps(), column.looksUp());
    }

    private int cursorOf(RowCursor cursor) {
        for (int i = 0; i < cursors.size(); i++) {
            if (cursors.get(i).holds(cursor, along)) {
                return i;
            }
        }
        cursors.add(cursor);
        return cursors.size() - 1;
    }

    /** The routine that the next call will use, if it has the same kinds of memory as the latest. */
    String routine() {
        RowProfile latest = profile;
        boolean compiled = row != null && (eager || (latest != null && latest.isQuick()));
        return compiled ? "RowLoop" : parts.getFirst().passes() == null ? "Copier" : "Passes";
    }

    void move(Task task, long[] index, long outerCount, long rows) {
        if (row == null) {
            moveParts(task, index, 0, outerCount, 0, rows);
            return;
        }
        MemorySegment[] memory = memoryOf(task);
        RowProfile own = profileOf(memory);
        if (eager || own.isQuick()) {
            long done = rows & -own.code().rows();
            run(task, index, memory, own, outerCount, done);
            moveParts(task, index, 0, outerCount, done, rows);
            return;
        }
        int sample = own.sample((long) (worthOfRow * outerCount * rows), rows);
        if (sample > 0) {
            run(task, index, memory, own, 1, sample);
            moveParts(task, index, 0, 1, sample, rows);
        }
        moveParts(task, index, sample > 0 ? 1 : 0, outerCount, 0, rows);
    }

    /** Adds the calls that {@link #move} would make. */
    void record(Task task, long[] index, long outerCount, long rows, Recording recording) {
        if (row != null && row.count() == 0 && rows <= RowProfile.SAMPLE_ITERATIONS) {
            // The count is now fixed, and a loop that knows it needs no bounds checks, which cost more than a few rows.
            new ColumnBlock(parts, down, along, (int) rows, eager).record(task, index, outerCount, rows, recording);
            return;
        }
        MemorySegment[] memory = memoryOf(task);
        RowProfile own = row == null ? null : profileOf(memory);
        if (own != null && !eager && !own.isQuick() && !own.needsMoreThan(rows)) {
            recording.addProvisional(() -> {
                own.hurry();
                move(task, index, outerCount, rows);
            });
            return;
        }
        long done = own == null ? 0 : rows & -own.code().rows();
        long[] at = index.clone();
        for (long outer = 0; done > 0 && outer < outerCount; outer++) {
            long[] positions = positionsOf(task, at);
            double[] scales = new double[constants];
            int[][] tables = new int[converted.size()][];
            collectConstants(task, at, 0, scales, tables);
            RowLoop loop = own.code().loop();
            int iterations = (int) done / own.code().rows();
            recording.add(() -> loop.run(memory, positions, scales, tables, iterations));
            at[Math.max(down, 0)]++;
        }
        for (int i = 0; done < rows && i < parts.size(); i++) {
            parts.get(i).move(task, index, down, 0, outerCount, along, done, rows, recording);
        }
    }

    private MemorySegment[] memoryOf(Task task) {
        MemorySegment[] memory = new MemorySegment[cursors.size()];
        for (int i = 0; i < memory.length; i++) {
            RowCursor cursor = cursors.get(i);
            memory[i] = cursor.writes ? cursor.nest.target(task) : cursor.nest.source(task);
        }
        return memory;
    }

    private RowProfile profileOf(MemorySegment[] memory) {
        long kinds = RowProfile.kindsOf(memory);
        RowProfile own = profile;
        if (own == null || own.kinds() != kinds) {
            own = RowProfile.of(row, kinds);
            profile = own;
        }
        return own;
    }

    private long[] positionsOf(Task task, long[] index) {
        long[] positions = new long[cursors.size()];
        for (int i = 0; i < positions.length; i++) {
            RowCursor cursor = cursors.get(i);
            positions[i] = cursor.writes ? cursor.nest.to(task, index) : cursor.nest.from(task, index);
        }
        return positions;
    }

    private void moveParts(Task task, long[] index, long firstOuter, long outerCount, long firstRow, long rows) {
        for (int i = 0; firstOuter < outerCount && firstRow < rows && i < parts.size(); i++) {
            parts.get(i).move(task, index, down, firstOuter, outerCount, along, firstRow, rows, null);
        }
    }

    private void run(Task task, long[] index, MemorySegment[] memory, RowProfile own, long outerCount, long rows) {
        boolean isSample = !eager && !own.isQuick();
        long[] positions = positionsOf(task, index);
        double[] scales = converted.isEmpty() ? null : new double[constants];
        int[][] tables = converted.isEmpty() ? null : new int[converted.size()][];
        RowProfile.CompiledRow code = own.code();
        if (isSample && row.count() > 0) {
            RowProfile.warmSlices(memory);
        }
        int iterations = (int) rows / code.rows();
        boolean constantsChange = scales != null;
        for (long outer = 0; outer < outerCount; outer++) {
            constantsChange = constantsChange && collectConstants(task, index, outer, scales, tables);
            long start = isSample ? System.nanoTime() : 0;
            code.loop().run(memory, positions, scales, tables, iterations);
            if (isSample) {
                own.sampled((int) rows, start);
            }
            for (int i = 0; outer + 1 < outerCount && i < positions.length; i++) {
                positions[i] += outerStrides[i];
            }
        }
    }

    /**
     * Collects the constants and tables for one index of the outer dim. Returns true if the next index needs different
     * ones.
     */
    private boolean collectConstants(Task task, long[] index, long outer, double[] scales, int[][] tables) {
        boolean changes = false;
        for (int i = 0, constant = 0, table = 0; i < converted.size(); i++) {
            RegionColumns column = converted.get(i);
            LoopNest nest = column.nest();
            int entry = (int) (nest.entry(index) + outer * nest.dim(down).entry());
            changes |= nest.dim(down).entry() != 0;
            if (column.looksUp()) {
                tables[table++] = Tables.of(task, nest, column.passes(), entry);
                continue;
            }
            for (Step step : nest.region().steps()) {
                for (int k = 0; step instanceof Step.Parametric scale && k < 3; k++) {
                    double[] part = scale.scaling(task.arguments()).doubleParts()[k];
                    scales[constant++] = part[part.length == 1 ? 0 : entry];
                }
            }
        }
        return changes;
    }
}
