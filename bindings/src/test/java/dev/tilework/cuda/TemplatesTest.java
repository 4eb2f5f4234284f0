package dev.tilework.cuda;

import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.tilework.DType;
import dev.tilework.Ops;
import dev.tilework.Tensor;
import dev.tilework.conformance.Cases;
import dev.tilework.conformance.OnDevice;
import dev.tilework.conformance.Oracle;
import dev.tilework.internal.bridge.Internals;
import dev.tilework.internal.gpu.GpuBackend;
import dev.tilework.internal.gpu.common.GpuPolicy;
import dev.tilework.internal.inspect.Inspector;
import java.util.ArrayList;
import java.util.List;
import java.util.logging.Handler;
import java.util.logging.Level;
import java.util.logging.LogRecord;
import java.util.logging.Logger;
import java.util.stream.LongStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** Each of CANN's concat templates launches its own kernel under CANN's rules, and under CUDA's policy where that takes it. */
class TemplatesTest extends OnDevice {
    private GpuBackend backend;
    private GpuPolicy usual;

    @BeforeEach
    void keepPolicy() {
        backend = (GpuBackend) Internals.access().engine(device).backend();
        usual = backend.policy();
    }

    @AfterEach
    void restorePolicy() {
        if (backend != null) {
            backend.setPolicy(usual);
        }
    }

    @Test
    void simt() {
        long[] widths = LongStream.range(0, 34).map(i -> 30 + i % 3).toArray();
        check(false, 64, "simt", "simt_runs", DType.FLOAT32, 1, 0, widths);
        check(true, 64, "simt", "simt", DType.INT64, 8, 0, widths);
        check(true, 20, "simt", "simt", DType.INT8, 8, 0, widths);
    }

    @Test
    void pureCopy() {
        check(false, 4, "pure-copy", "pure_copy_aligned", DType.FLOAT32, 12, 0, 4096, 4096);
        check(true, 2, "pure-copy", "pure_copy_aligned", DType.FLOAT32, 12, 0, 4096, 4096);
        check(true, 2, "pure-copy", "pure_copy", DType.INT16, 2, 3, 60_001, 59_999);
        check(true, 2, "pure-copy", "pure_copy", DType.INT16, 1, 0, 90_001, 30_001);
    }

    @Test
    void aligned() {
        check(true, 3, "aligned", "aligned", DType.FLOAT32, 3001, 0, 8, 16);
        check(true, 40, "aligned", "aligned", DType.INT8, 70, 3, 640, 1280);
    }

    @Test
    void unalignedEqual() {
        check(true, 3, "unaligned-equal", "unaligned_equal", DType.INT16, 301, 0, 101, 101, 101);
        check(true, 40, "unaligned-equal", "unaligned_equal", DType.INT8, 70, 2, 1001, 1001);
    }

    @Test
    void gather() {
        check(
                false,
                4,
                "gather",
                "gather",
                DType.INT16,
                3001,
                0,
                LongStream.generate(() -> 3).limit(40).toArray());
        check(true, 3, "gather", "gather", DType.UINT8, 30_001, 0, 1, 1, 1);
        check(
                true,
                40,
                "gather",
                "gather",
                DType.INT8,
                70,
                2,
                LongStream.generate(() -> 5).limit(300).toArray());
    }

    @Test
    void scatter() {
        check(
                false,
                4,
                "scatter",
                "scatter",
                DType.INT16,
                2001,
                0,
                LongStream.range(0, 30).map(i -> 1 + i % 3).toArray());
        check(true, 3, "scatter", "scatter", DType.FLOAT32, 5001, 0, 5, 3, 1);
        check(true, 40, "scatter", "scatter", DType.INT8, 70, 2, 1500, 301, 7);
    }

    @Test
    void aFewInputsNeedNoTile() {
        check(false, 4, "simt", "sheet_copy", DType.FLOAT32, 3001, 0, 8, 16);
        check(false, 4, "simt", "sheet_copy", DType.UINT8, 30_001, 0, 1, 1, 1);
        check(false, 4, "simt", "sheet_copy", DType.INT8, 201, 2, 500, 301);
        check(false, 4, "simt", "sheet_copy", DType.INT8, 201, 0, 500, 301);
        check(false, 4, "simt", "sheet_copy", DType.INT16, 301, 0, 101, 101, 101);
        check(false, 4, "simt", "sheet_copy", DType.INT16, 3001, 0, 3, 3, 3, 3, 3);
        check(false, 4, "simt", "sheet_copy", DType.FLOAT32, 2001, 0, 5, 3, 1);
    }

    /** Each input's rows are stored {@code gap} elements apart. */
    private void check(
            boolean canns, int cores, String template, String kernel, DType dtype, long rows, int gap, long... widths) {
        backend.setPolicy(GpuPolicy.of(capability(), cores).withAscend(canns));
        Cases cases = new Cases(device, rows);
        List<Inspector.StoredShape> shapes = new ArrayList<>();
        List<Oracle> values = new ArrayList<>();
        List<Tensor> inputs = new ArrayList<>();
        for (long width : widths) {
            Inspector.StoredShape shape =
                    new Inspector.StoredShape(new long[] {rows, width}, new long[] {rows, width + gap});
            Cases.Sample sample = cases.sample(dtype, shape.shape(), false);
            Tensor input = Tensor.empty(device, dtype, shape.stored()).slice(1, 0, width);
            input.copyFrom(sample.view());
            shapes.add(shape);
            values.add(sample.values());
            inputs.add(input);
        }
        Inspector.PlanSummary launch = Inspector.watch(
                        device,
                        () -> assertArrayEquals(
                                Oracle.concat(values, 1).bytes(),
                                Ops.concat(inputs, 1).toByteArray()))
                .getFirst();
        assertEquals(List.of(template, kernel), List.of(launch.template(), launch.routine()));
        if (canns) {
            Inspector.PlanSummary printed = Inspector.plan(
                            Inspector.Op.CONCAT, dtype, shapes, 1, null, new Inspector.Target.Ascend(cores))
                    .choice();
            assertEquals(
                    List.of(printed.template(), printed.routine(), printed.blocks()),
                    List.of(launch.template(), launch.routine(), launch.blocks()));
            if (printed.sharedBytes() > 0 && capability() == 90) {
                assertEquals(printed.tiling(), launch.tiling());
            }
        }
    }

    /** Only an H100's shared memory holds every tile of CANN's. */
    private int capability() {
        return usual.residentBytes() >= GpuPolicy.of(90, 1).residentBytes() ? 90 : 75;
    }

    @Test
    void eachLaunchIsLoggedWithItsTemplate() {
        List<String> lines = new ArrayList<>();
        Handler handler = new Handler() {
            @Override
            public void publish(LogRecord line) {
                lines.add(line.getMessage());
            }

            @Override
            public void flush() {}

            @Override
            public void close() {}
        };

        Logger logger = Logger.getLogger("dev.tilework.cuda");
        List<Tensor> columns = List.of(zeros(DType.FLOAT32, 2001, 5), zeros(DType.FLOAT32, 2001, 3));
        logger.addHandler(handler);
        try {
            Ops.concat(columns, 1);
            assertEquals(List.of(), lines);
            logger.setLevel(Level.FINE);
            Ops.concat(columns, 1);
        } finally {
            logger.setLevel(null);
            logger.removeHandler(handler);
        }
        assertEquals(1, lines.size());
        assertTrue(lines.getFirst().startsWith("cuda:0: simt by sheet_copy: "), lines.getFirst());
    }
}
