package dev.tilework.internal.cuda.launch;

import static dev.tilework.internal.cuda.launch.Structs.DENSE_CONVERT_LAUNCH;

import dev.tilework.internal.gpu.convert.DenseConvert;
import dev.tilework.internal.move.Region;
import dev.tilework.internal.number.FloatFormat;
import java.util.function.ToLongFunction;

/** The parameters of dense_convert.cuh. */
final class DenseConvertLaunch {

    private DenseConvertLaunch() {}

    static Parameters of(DenseConvert tiling, ToLongFunction<FloatFormat> ndtriTables) {
        Region region = tiling.region();
        StructWriter table = new StructWriter();
        ProgramTable programs = new ProgramTable(table, ndtriTables);
        StructWriter fields = new StructWriter()
                .startUpTo(DENSE_CONVERT_LAUNCH.table)
                .address(DENSE_CONVERT_LAUNCH.source, region.operand(), region.sourceBytes(region.sourceOffset()))
                .address(DENSE_CONVERT_LAUNCH.target, region.target(), region.targetBytes(region.targetOffset()))
                .set(DENSE_CONVERT_LAUNCH.count, region.run())
                .set(DENSE_CONVERT_LAUNCH.program, programs.placeOf(tiling.program()))
                .set(DENSE_CONVERT_LAUNCH.fromBytes, region.sourceBytes(1))
                .set(DENSE_CONVERT_LAUNCH.toBytes, region.targetBytes(1));

        return new Parameters(tiling.routine(), fields, table);
    }
}
