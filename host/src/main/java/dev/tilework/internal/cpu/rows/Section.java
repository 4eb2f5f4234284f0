package dev.tilework.internal.cpu.rows;

import dev.tilework.internal.cpu.jit.Copier;
import dev.tilework.internal.cpu.jit.Pattern;
import dev.tilework.internal.cpu.jit.Row;
import dev.tilework.internal.cpu.walk.Nest;
import dev.tilework.internal.cpu.walk.Task;
import dev.tilework.internal.move.Source;
import dev.tilework.internal.move.Step;
import java.lang.foreign.MemorySegment;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;

/**
 * Parts of a row that one generated loop writes together. Until its {@link Pattern} has earned that code, each part is
 * moved by itself. The last dim of a part is its columns, and the others are the same for all.
 */
final class Section {
    /** A position in the source of a piece, or in its target. */
    private record Stream(Nest nest, boolean writes) {
        long origin() {
            return writes ? nest.to() : nest.from();
        }

        long stride(int dim) {
            return writes ? nest.dim(dim).target() : nest.dim(dim).source();
        }

        /** Whether the other stays within a row of this one. */
        boolean holds(Stream other, int along) {
            Source source = other.nest.region().source();
            boolean holds =
                    writes == other.writes && (writes || nest.region().source().equals(source));
            for (int dim = 0; holds && dim < nest.last(); dim++) {
                holds = stride(dim) == other.stride(dim);
            }
            return holds && Math.abs(other.origin() - origin()) < Math.clamp(Math.abs(stride(along)), 1, 1 << 20);
        }
    }

    private final List<Part> parts;
    private final int down;
    private final int along;
    private final boolean eager;
    private final List<Stream> streams = new ArrayList<>();
    private final List<Part> converted = new ArrayList<>();

    /** Null if code would gain nothing. */
    private final Row row;

    /** How far each stream advances from one round to the next. */
    private final long[] roundStrides;

    private final double worthOfRow;
    private int constants;

    /** That of the latest call. Threads may race to replace it. */
    private Pattern pattern;

    Section(List<Part> parts, int down, int along, int count, boolean eager) {
        this.parts = parts;
        this.down = down;
        this.along = along;
        this.eager = eager;
        List<Row.Piece> pieces = new ArrayList<>();
        long work = 0;
        boolean gains = false;
        boolean possible = true;
        for (Part part : parts) {
            Nest nest = part.nest();
            work += nest.sizeUnder(-1) / nest.piece();
            gains |= parts.size() > 1 || nest.piece() <= 2 * Row.MAX_WORD_BYTES;
            possible &= part.compiles()
                    && nest.dim(along).entry() == 0
                    && (!nest.region().isFill() || nest.piece() <= Copier.PATTERN_BYTES);
        }
        for (int i = 0; gains && possible && i < parts.size(); i++) {
            Part part = parts.get(i);
            for (int column = 0; column < part.columns().extent(); column++) {
                pieces.add(piece(part.with(part.nest().narrowed(part.nest().last(), column, 1))));
            }
        }
        long[] strides = new long[streams.size()];
        Arrays.setAll(strides, stream -> streams.get(stream).stride(along));
        roundStrides = new long[streams.size()];
        Arrays.setAll(roundStrides, stream -> streams.get(stream).stride(down));
        row = pieces.isEmpty() ? null : new Row(count, strides, pieces);
        Nest first = parts.getFirst().nest();
        worthOfRow = (double) Pattern.worth(work) * first.sizeUnder(first.last() - 1) / first.sizeUnder(-1);
    }

    private Row.Piece piece(Part column) {
        Nest nest = column.nest();
        int source = streamOf(new Stream(nest, false));
        int target = streamOf(new Stream(nest, true));
        if (nest.region().converts()) {
            converted.add(column);
            constants += 3 * nest.region().steps().size();
        }
        int from = (int) (nest.from() - streams.get(source).origin());
        int to = (int) (nest.to() - streams.get(target).origin());
        return new Row.Piece(
                source, from, target, to, (int) nest.piece(), nest.region().steps(), column.looksUp());
    }

    private int streamOf(Stream stream) {
        for (int i = 0; i < streams.size(); i++) {
            if (streams.get(i).holds(stream, along)) {
                return i;
            }
        }
        streams.add(stream);
        return streams.size() - 1;
    }

    /** What takes the next call, if it has the kinds of memory that the latest had. */
    String routine() {
        Pattern latest = pattern;
        boolean compiled = row != null && (eager || (latest != null && latest.isQuick()));
        return compiled ? "RowLoop" : parts.getFirst().passes() == null ? "Copier" : "Passes";
    }

    void move(Task task, long[] index, long rounds, long rows) {
        if (row == null) {
            moveParts(task, index, 0, rounds, 0, rows);
            return;
        }
        MemorySegment[] memory = new MemorySegment[streams.size()];
        for (int i = 0; i < memory.length; i++) {
            Stream stream = streams.get(i);
            memory[i] = stream.writes ? stream.nest.target(task) : stream.nest.source(task);
        }
        long kinds = Pattern.kindsOf(memory);
        Pattern own = pattern;
        if (own == null || own.kinds() != kinds) {
            own = Pattern.of(row, kinds);
            pattern = own;
        }
        if (eager || own.isQuick()) {
            long done = rows & -own.code().rows();
            run(task, index, memory, own, rounds, done);
            moveParts(task, index, 0, rounds, done, rows);
            return;
        }
        int sample = own.sample((long) (worthOfRow * rounds * rows), rows);
        if (sample > 0) {
            run(task, index, memory, own, 1, sample);
            moveParts(task, index, 0, 1, sample, rows);
        }
        moveParts(task, index, sample > 0 ? 1 : 0, rounds, 0, rows);
    }

    private void moveParts(Task task, long[] index, long firstRound, long rounds, long firstRow, long rows) {
        for (int i = 0; firstRound < rounds && firstRow < rows && i < parts.size(); i++) {
            parts.get(i).move(task, index, down, firstRound, rounds, along, firstRow, rows);
        }
    }

    private void run(Task task, long[] index, MemorySegment[] memory, Pattern own, long rounds, long rows) {
        boolean isSample = !eager && !own.isQuick();
        long[] positions = new long[memory.length];
        for (int i = 0; i < positions.length; i++) {
            Stream stream = streams.get(i);
            positions[i] = stream.writes ? stream.nest.to(task, index) : stream.nest.from(task, index);
        }
        double[] scales = converted.isEmpty() ? null : new double[constants];
        int[][] tables = converted.isEmpty() ? null : new int[converted.size()][];
        Pattern.Code code = own.code();
        int turns = (int) rows / code.rows();
        boolean restages = scales != null;
        for (long round = 0; round < rounds; round++) {
            restages = restages && stage(task, index, round, scales, tables);
            long start = isSample ? System.nanoTime() : 0;
            code.loop().run(memory, positions, scales, tables, turns);
            if (isSample) {
                own.sampled((int) rows, start);
            }
            for (int i = 0; round + 1 < rounds && i < positions.length; i++) {
                positions[i] += roundStrides[i];
            }
        }
    }

    /** Collects the constants of a round, and says whether the next has others. */
    private boolean stage(Task task, long[] index, long round, double[] scales, int[][] tables) {
        boolean changes = false;
        for (int i = 0, constant = 0, table = 0; i < converted.size(); i++) {
            Part column = converted.get(i);
            Nest nest = column.nest();
            int entry = (int) (nest.entry(index) + round * nest.dim(down).entry());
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
