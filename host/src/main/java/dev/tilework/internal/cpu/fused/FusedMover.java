package dev.tilework.internal.cpu.fused;

import dev.tilework.internal.cpu.walk.Copier;
import dev.tilework.internal.cpu.walk.Mover;
import dev.tilework.internal.cpu.walk.Task;
import java.lang.foreign.MemorySegment;
import java.util.List;

/** Stages a tile of each source by bulk copies, has a {@link RowProgram} assemble whole rows, and copies those out. */
final class FusedMover implements Mover {
    private final RowProgram.Code code;
    private final RowStage stage;
    private final Rows.Staged[] sources;

    private final RowConstants constants;
    private final long rowBytes;
    private final int groupRows;
    private final int groupWords;

    FusedMover(RowProgram program, List<Rows.Staged> sources, RowConstants constants) {
        this.constants = constants;
        this.sources = sources.toArray(new Rows.Staged[0]);

        code = program.code();
        stage = RowStage.of(program.pattern());
        rowBytes = program.pattern().rowBytes();
        groupRows = program.pattern().groupRows();
        groupWords = program.pattern().groupWords(program.pattern().rowBytes());
    }

    @Override
    public void move(
            Task task,
            MemorySegment unused,
            long from,
            MemorySegment target,
            long to,
            long first,
            long one,
            long rows) {
        long[] words = task.scratch().longs(stage.longs());
        MemorySegment staged = task.scratch().memory(stage.longs());

        constants.stage(task.arguments(), words, stage.constants());
        int tileRows = stage.groups() * groupRows;
        for (long done = 0; done < rows; done += tileRows) {
            int count = (int) Math.min(tileRows, rows - done);
            for (int i = 0; i < sources.length; i++) {
                Rows.Staged source = sources[i];
                Copier.copy(
                        task.memory(source.operand()),
                        task.offset(source.operand()) + source.start() + (first + done) * source.stride(),
                        staged,
                        (long) Long.BYTES * stage.starts()[i],
                        (count - 1) * source.stride() + source.end() - source.start());
            }
            // A last group may run past the rows, over what the stage held before. Those rows are not copied out.
            for (int group = 0, row = 0; row < count; ) {
                int assembled = 0;
                for (int i = 0; i < stage.targetGroups() && row + assembled < count; i++, assembled += groupRows) {
                    code.write(words, group++, stage.target() + i * groupWords);
                }
                Copier.copy(
                        staged,
                        (long) Long.BYTES * stage.target(),
                        target,
                        to + (done + row) * rowBytes,
                        Math.min(assembled, count - row) * rowBytes);
                row += assembled;
            }
        }
    }
}
