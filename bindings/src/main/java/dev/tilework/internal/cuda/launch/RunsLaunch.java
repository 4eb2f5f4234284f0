package dev.tilework.internal.cuda.launch;

import static dev.tilework.internal.cuda.launch.Structs.RUN;
import static dev.tilework.internal.cuda.launch.Structs.RUNS_LAUNCH;

import dev.tilework.internal.gpu.common.Kernel;
import dev.tilework.internal.gpu.copy.Runs;
import dev.tilework.internal.move.Region;

/** The parameters of simt_runs.cu. */
final class RunsLaunch {
    private RunsLaunch() {}

    static Parameters of(Runs tiling) {
        StructWriter table = new StructWriter();
        for (int i = 0; i < tiling.runs().size(); i++) {
            Region run = tiling.runs().get(i);
            table.start(RUN)
                    .address(RUN.target, run.target(), run.targetOffset())
                    .set(RUN.size, run.run())
                    .set(RUN.end, tiling.starts()[i + 1]);
            if (run.isFill()) {
                table.fill(RUN.source, run.fill(), 1).set(RUN.size, Kernel.FILL_FLAG);
            } else {
                table.address(RUN.source, run.operand(), run.sourceOffset());
            }
        }
        StructWriter fields = new StructWriter()
                .startUpTo(RUNS_LAUNCH.table)
                .set(RUNS_LAUNCH.runs, table.directory(tiling.starts(), RUN.words()))
                .set(RUNS_LAUNCH.warps, tiling.starts()[tiling.runs().size()])
                .set(RUNS_LAUNCH.shareShift, Integer.numberOfTrailingZeros(tiling.shareBytes()));
        return new Parameters(tiling.routine(), fields, table);
    }
}
