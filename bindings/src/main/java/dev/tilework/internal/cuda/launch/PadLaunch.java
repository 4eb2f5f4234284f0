package dev.tilework.internal.cuda.launch;

import dev.tilework.internal.cuda.launch.Struct.Field;
import dev.tilework.internal.gpu.Geometry;
import dev.tilework.internal.gpu.GpuTiling;
import dev.tilework.internal.move.Border;

/** The parameters of pad_aligned.cu. */
final class PadLaunch {
    private static final Struct AXIS = new Struct("pad_aligned.cu", "Axis");
    private static final Field EXTENT = AXIS.field("extent", Struct.DIVISOR);
    private static final Field BEFORE = AXIS.field("before", 4);
    private static final Field KEPT = AXIS.field("kept", 4);
    private static final Field SOURCE_STRIDE = AXIS.field("sourceStride", 8);

    private static final Struct LAUNCH = new Struct("pad_aligned.cu", "PadLaunch");
    private static final Field SOURCE = LAUNCH.field("source", 8);
    private static final Field TARGET = LAUNCH.field("target", 8);
    private static final Field FILL = LAUNCH.field("fill", 16);
    private static final Field RANK = LAUNCH.field("rank", 4);
    private static final Field VECTORS = LAUNCH.field("vectors", 4);
    private static final Field AXES = LAUNCH.field("axes", Geometry.MAX_PAD_AXES * Long.BYTES * AXIS.words());

    private PadLaunch() {}

    static Parameters of(GpuTiling.PadAligned tiling) {
        Border border = tiling.border();
        Words launch = new Words()
                .startUpTo(AXES)
                .address(SOURCE, border.box().operand(), border.box().sourceOffset())
                .address(TARGET, border.box().target(), 0)
                .fill(FILL, border.fill(), 2)
                .set(RANK, border.axes().size())
                .set(VECTORS, border.outputBytes() / Geometry.VECTOR);
        int last = border.axes().size() - 1;
        for (int i = last; i >= 0; i--) {
            Border.Axis axis = border.axes().get(i);
            int counted = i == last ? Geometry.VECTOR : 1;
            launch.start(AXIS)
                    .divisor(EXTENT, axis.extent() / counted)
                    .set(BEFORE, axis.before() / counted)
                    .set(KEPT, axis.kept() / counted)
                    .set(SOURCE_STRIDE, axis.sourceStride() * counted / Geometry.VECTOR);
        }
        return new Parameters(tiling.routine(), launch, null);
    }
}
