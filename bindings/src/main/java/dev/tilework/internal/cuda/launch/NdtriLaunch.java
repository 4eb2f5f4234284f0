package dev.tilework.internal.cuda.launch;

import dev.tilework.internal.cuda.launch.Struct.Field;
import dev.tilework.internal.gpu.GpuTiling;
import dev.tilework.internal.move.Region;
import dev.tilework.internal.number.FloatFormat;
import java.util.function.ToLongFunction;

/** The parameters of ndtri.cu. */
final class NdtriLaunch {
    private static final Struct LAUNCH = new Struct("ndtri.cu", "NdtriLaunch");
    private static final Field SOURCE = LAUNCH.field("source", 8);
    private static final Field TARGET = LAUNCH.field("target", 8);
    private static final Field COUNT = LAUNCH.field("count", 8);
    private static final Field TABLE = LAUNCH.field("table", 8);

    private NdtriLaunch() {}

    /** {@code tables} gives the device address of a 16-bit format's table. */
    static Parameters of(GpuTiling.DenseNdtri tiling, ToLongFunction<FloatFormat> tables) {
        Region region = tiling.region();
        FloatFormat format = region.steps().getLast().to().format();
        Words fields = new Words()
                .start(LAUNCH)
                .address(SOURCE, region.operand(), region.sourceBytes(region.sourceOffset()))
                .address(TARGET, region.target(), region.targetBytes(region.targetOffset()))
                .set(COUNT, region.run())
                .set(TABLE, format.bits() == 16 ? tables.applyAsLong(format) : 0);
        return new Parameters("ndtri", fields, null);
    }
}
