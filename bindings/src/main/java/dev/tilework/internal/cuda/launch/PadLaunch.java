package dev.tilework.internal.cuda.launch;

import dev.tilework.internal.cuda.launch.Struct.Field;
import dev.tilework.internal.gpu.Geometry;
import dev.tilework.internal.gpu.GpuTiling;
import dev.tilework.internal.move.Border;
import dev.tilework.internal.move.Region;

/** The parameters of pad_wide.cu and pad_narrow.cu, which share pad.cuh. */
final class PadLaunch {
    private static final Struct AXIS = new Struct("pad.cuh", "Axis");
    private static final Field EXTENT = AXIS.field("extent", Struct.DIVISOR);
    private static final Field BEFORE = AXIS.field("before", 4);
    private static final Field KEPT = AXIS.field("kept", 4);
    private static final Field SOURCE_STRIDE = AXIS.field("sourceStride", 8);

    private static final Struct LAUNCH = new Struct("pad.cuh", "PadLaunch");
    private static final Field SOURCE = LAUNCH.field("source", 8);
    private static final Field TARGET = LAUNCH.field("target", 8);
    private static final Field LOW = LAUNCH.field("low", 8);
    private static final Field HIGH = LAUNCH.field("high", 8);
    private static final Field FILL_LOW = LAUNCH.field("fillLow", 8);
    private static final Field FILL_HIGH = LAUNCH.field("fillHigh", 8);
    private static final Field RANK = LAUNCH.field("rank", 4);
    private static final Field COUNT = LAUNCH.field("count", 4);
    private static final Field TILE_ROWS = LAUNCH.field("tileRows", 4);
    private static final Field LINE_SPAN = LAUNCH.field("lineSpan", 4);
    private static final Field CUT_LINES = LAUNCH.field("cutLines", 4);
    private static final Field TURNS = LAUNCH.field("turns", 4);
    private static final Field SPLIT = LAUNCH.field("split", Struct.DIVISOR);
    private static final Field AXES = LAUNCH.field("axes", Geometry.MAX_PAD_AXES * Long.BYTES * AXIS.words());

    private PadLaunch() {}

    static Parameters of(GpuTiling.PadAligned tiling) {
        Border border = tiling.border();
        return withAxes("pad_wide", start(border, border.outputBytes() / Geometry.VECTOR), border, Geometry.VECTOR);
    }

    static Parameters of(GpuTiling.PadShifted tiling) {
        Border border = tiling.border();
        Words launch =
                start(border, border.rows()).set(TILE_ROWS, tiling.tileRows()).divisor(SPLIT, tiling.slotsPerRow());
        return withAxes("pad_wide", launch, border, 1);
    }

    static Parameters of(GpuTiling.PadStaged tiling) {
        Border border = tiling.border();
        Words launch = start(border, border.axes().size() - 1L - tiling.axis())
                .set(TILE_ROWS, tiling.tileRows())
                .set(LINE_SPAN, tiling.lineSpan())
                .set(CUT_LINES, tiling.cutLines())
                .set(TURNS, tiling.turns())
                .divisor(SPLIT, tiling.blocksPerBand());
        return withAxes("pad_narrow", launch, border, 1);
    }

    private static Words start(Border border, long count) {
        Region box = border.box();
        return new Words()
                .startUpTo(AXES)
                .address(SOURCE, box.source(), box.sourceOffset())
                .address(TARGET, box.target(), 0)
                .address(LOW, box.source(), box.sourceStart())
                .address(HIGH, box.source(), box.sourceEnd())
                .set(FILL_LOW, border.fill().low())
                .set(FILL_HIGH, border.fill().high())
                .set(RANK, border.axes().size())
                .set(COUNT, count);
    }

    private static Parameters withAxes(String module, Words launch, Border border, int unit) {
        int last = border.axes().size() - 1;
        for (int i = last; i >= 0; i--) {
            Border.Axis axis = border.axes().get(i);
            int counted = i == last ? unit : 1;
            launch.start(AXIS)
                    .divisor(EXTENT, axis.extent() / counted)
                    .set(BEFORE, axis.before() / counted)
                    .set(KEPT, axis.kept() / counted)
                    .set(SOURCE_STRIDE, axis.sourceStride() * counted / unit);
        }
        return new Parameters(module, launch, null);
    }
}
