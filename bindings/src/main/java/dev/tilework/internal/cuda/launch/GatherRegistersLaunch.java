package dev.tilework.internal.cuda.launch;

import dev.tilework.internal.cuda.launch.Struct.Field;
import dev.tilework.internal.gpu.GpuTiling;
import dev.tilework.internal.move.Matrix;

/** The parameters of gather_registers.cu. */
final class GatherRegistersLaunch {
    private static final Struct LAUNCH = new Struct("gather_registers.cu", "GatherRegistersLaunch");
    private static final Field TARGET = LAUNCH.field("target", 8);
    private static final Field PLANE_BYTES = LAUNCH.field("planeBytes", 8);
    private static final Field PLANES = LAUNCH.field("planes", 4);
    private static final Field WIDTH = LAUNCH.field("width", 4);
    private static final Field SOURCES = LAUNCH.field("sources", 4 * 8);

    private GatherRegistersLaunch() {}

    static Parameters of(GpuTiling.Planes tiling) {
        Matrix matrix = tiling.matrix();
        Words launch = new Words()
                .start(LAUNCH)
                .address(TARGET, matrix.target(), matrix.targetOffset())
                .set(PLANE_BYTES, matrix.rows() * matrix.width(0))
                .set(PLANES, matrix.inputs())
                .set(WIDTH, matrix.width(0));
        for (int i = 0; i < matrix.inputs(); i++) {
            launch.address(
                    SOURCES.element(i, Long.BYTES),
                    matrix.region(i).operand(),
                    matrix.region(i).sourceOffset());
        }
        return new Parameters(tiling.routine(), launch, null);
    }
}
