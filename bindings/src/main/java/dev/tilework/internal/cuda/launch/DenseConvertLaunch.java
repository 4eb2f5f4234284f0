package dev.tilework.internal.cuda.launch;

import dev.tilework.internal.cuda.launch.Struct.Field;
import dev.tilework.internal.gpu.GpuTiling;
import dev.tilework.internal.move.Region;
import dev.tilework.internal.number.FloatFormat;
import java.util.function.ToLongFunction;

/** The parameters of dense_convert.cuh. */
final class DenseConvertLaunch {
    private static final Struct LAUNCH = new Struct("dense_convert.cuh", "DenseConvertLaunch");
    private static final Field SOURCE = LAUNCH.field("source", 8);
    private static final Field TARGET = LAUNCH.field("target", 8);
    private static final Field COUNT = LAUNCH.field("count", 8);
    private static final Field PROGRAM = LAUNCH.field("program", 4);
    private static final Field FROM_BYTES = LAUNCH.field("fromBytes", 2);
    private static final Field TO_BYTES = LAUNCH.field("toBytes", 2);
    private static final Field TABLE = LAUNCH.field("table", Struct.TABLE);

    private DenseConvertLaunch() {}

    static Parameters of(GpuTiling.DenseConvert tiling, ToLongFunction<FloatFormat> ndtriTables) {
        Region region = tiling.region();
        ProgramTable programs = new ProgramTable(0, ndtriTables);
        Words fields = new Words()
                .startUpTo(TABLE)
                .address(SOURCE, region.operand(), region.sourceBytes(region.sourceOffset()))
                .address(TARGET, region.target(), region.targetBytes(region.targetOffset()))
                .set(COUNT, region.run())
                .set(PROGRAM, programs.placeOf(tiling.program()))
                .set(FROM_BYTES, region.sourceBytes(1))
                .set(TO_BYTES, region.targetBytes(1));
        Words table = new Words();
        programs.appendTo(table);
        return new Parameters(tiling.routine(), fields, table);
    }
}
