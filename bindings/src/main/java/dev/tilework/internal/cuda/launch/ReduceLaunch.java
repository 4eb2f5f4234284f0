package dev.tilework.internal.cuda.launch;

import static dev.tilework.internal.cuda.launch.Structs.LINE_DIM;
import static dev.tilework.internal.cuda.launch.Structs.LINE_STEP;
import static dev.tilework.internal.cuda.launch.Structs.REDUCE_LAUNCH;

import dev.tilework.internal.gpu.common.Kernel;
import dev.tilework.internal.gpu.reduce.LineParts;
import dev.tilework.internal.move.IndexedDim;
import dev.tilework.internal.move.Offsets;
import dev.tilework.internal.move.Reduce;
import dev.tilework.internal.number.FloatFormat;
import java.util.function.ToLongFunction;

/** The parameters of reduce.cuh. The table has the dims, and then the programs. */
final class ReduceLaunch {
    private ReduceLaunch() {}

    static Parameters of(LineParts tiling, ToLongFunction<FloatFormat> ndtriTables) {
        Reduce reduce = tiling.reduce();
        StructWriter table = new StructWriter();
        for (IndexedDim dim : tiling.lines().reversed()) {
            set(table.start(LINE_DIM).divisor(LINE_DIM.extent, dim.extent()), LINE_DIM.step, dim.step(), reduce);
        }
        ProgramTable programs = new ProgramTable(table, ndtriTables);
        StructWriter fields = new StructWriter()
                .startUpTo(REDUCE_LAUNCH.table)
                .address(REDUCE_LAUNCH.source, 0, 0)
                .address(REDUCE_LAUNCH.target, reduce.target(), 0)
                .set(REDUCE_LAUNCH.length, reduce.axis().extent())
                .set(REDUCE_LAUNCH.lines, IndexedDim.count(tiling.lines()))
                .set(REDUCE_LAUNCH.reading, programs.placeOf(tiling.programs().of(reduce.reading())))
                .set(REDUCE_LAUNCH.writing, programs.placeOf(tiling.programs().of(reduce.writing())))
                .set(REDUCE_LAUNCH.entry, reduce.firstEntry())
                .set(
                        REDUCE_LAUNCH.reducing,
                        Kernel.ReduceKind.valueOf("TO_" + reduce.kind()).ordinal())
                .set(
                        REDUCE_LAUNCH.working,
                        Kernel.KindCode.valueOf(reduce.working().kind().name()).ordinal())
                .set(REDUCE_LAUNCH.rank, tiling.lines().size())
                .set(REDUCE_LAUNCH.partShift, Integer.numberOfTrailingZeros(tiling.parts()))
                .set(REDUCE_LAUNCH.fromBytes, reduce.stored().wholeBytes())
                .set(REDUCE_LAUNCH.toBytes, reduce.resultType().wholeBytes())
                .set(REDUCE_LAUNCH.along, tiling.along() ? 1 : 0)
                .set(REDUCE_LAUNCH.wide, reduce.working().bits() == Long.SIZE ? 1 : 0);
        set(fields, REDUCE_LAUNCH.axis, reduce.axis().step(), reduce);
        if (reduce.mask() != null) {
            fields.address(REDUCE_LAUNCH.mask, 1, 0)
                    .set(REDUCE_LAUNCH.maskBytes, reduce.mask().wholeBytes())
                    .set(REDUCE_LAUNCH.floatMask, reduce.mask().format() == null ? 0 : 1)
                    .set(REDUCE_LAUNCH.sharesMask, tiling.sharesMask() ? 1 : 0);
        }
        return new Parameters(tiling.routine(), fields, table);
    }

    private static void set(StructWriter table, Struct.Field field, Offsets step, Reduce reduce) {
        table.set(field.then(LINE_STEP.source), reduce.stored().bytes(step.source()))
                .set(field.then(LINE_STEP.target), reduce.resultType().bytes(step.target()))
                .set(
                        field.then(LINE_STEP.mask),
                        reduce.mask() == null ? 0 : reduce.mask().bytes(step.index()))
                .set(field.then(LINE_STEP.entry), step.entry());
    }
}
