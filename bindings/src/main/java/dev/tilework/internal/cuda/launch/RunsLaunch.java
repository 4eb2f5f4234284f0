package dev.tilework.internal.cuda.launch;

import dev.tilework.internal.cuda.launch.Struct.Field;
import dev.tilework.internal.gpu.GpuTiling;
import dev.tilework.internal.move.Region;
import java.util.List;

/** The parameters of simt_runs.cu. */
final class RunsLaunch {
    private static final Struct LAUNCH = new Struct("simt_runs.cu", "RunsLaunch");
    private static final Field SHORT_RUNS = LAUNCH.field("shortRuns", 4);
    private static final Field LONG_RUNS = LAUNCH.field("longRuns", 4);
    private static final Field SHORT_BLOCKS = LAUNCH.field("shortBlocks", 4);
    private static final Field WARP_BYTES = LAUNCH.field("warpBytes", 4);
    private static final Field TABLE = LAUNCH.field("table", Struct.TABLE);

    private static final Struct RUN = new Struct("simt_runs.cu", "Run");
    private static final Field SOURCE = RUN.field("source", 8);
    private static final Field TARGET = RUN.field("target", 8);
    private static final Field BYTES = RUN.field("bytes", 4);
    private static final Field FILLS = RUN.field("fills", 4);

    private RunsLaunch() {}

    static Parameters of(GpuTiling.Runs tiling) {
        Words table =
                new Words().numbers(tiling.firstBlocks(), tiling.longRuns().size());
        for (List<Region> runs : List.of(tiling.shortRuns(), tiling.longRuns())) {
            for (Region run : runs) {
                table.start(RUN)
                        .address(TARGET, run.target(), run.targetOffset())
                        .set(BYTES, run.run());
                if (run.isFill()) {
                    table.fill(SOURCE, run.fill(), 1).set(FILLS, 1);
                } else {
                    table.address(SOURCE, run.operand(), run.sourceOffset());
                }
            }
        }
        Words fields = new Words()
                .startUpTo(TABLE)
                .set(SHORT_RUNS, tiling.shortRuns().size())
                .set(LONG_RUNS, tiling.longRuns().size())
                .set(SHORT_BLOCKS, tiling.firstBlocks()[0])
                .set(WARP_BYTES, tiling.warpBytes());
        return new Parameters(tiling.routine(), fields, table);
    }
}
