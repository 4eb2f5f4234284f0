package dev.tilework.internal.cuda.launch;

import static dev.tilework.internal.cuda.launch.Structs.NDTRI_LAUNCH;

import dev.tilework.internal.gpu.ndtri.DenseNdtri;
import dev.tilework.internal.move.Region;
import dev.tilework.internal.number.FloatFormat;
import java.util.function.ToLongFunction;

/** The parameters of ndtri.cu. */
final class NdtriLaunch {

    private NdtriLaunch() {}

    /** {@code tables} gives the device address of a 16-bit format's table. */
    static Parameters of(DenseNdtri tiling, ToLongFunction<FloatFormat> tables) {
        Region region = tiling.region();
        FloatFormat format = region.steps().getLast().to().format();
        StructWriter fields = new StructWriter()
                .start(NDTRI_LAUNCH)
                .address(NDTRI_LAUNCH.source, region.operand(), region.sourceBytes(region.sourceOffset()))
                .address(NDTRI_LAUNCH.target, region.target(), region.targetBytes(region.targetOffset()))
                .set(NDTRI_LAUNCH.count, region.run())
                .set(NDTRI_LAUNCH.table, format.bits() == 16 ? tables.applyAsLong(format) : 0);
        return new Parameters("ndtri", fields, null);
    }
}
