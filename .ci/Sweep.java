import dev.tilework.DType;
import dev.tilework.Device;
import dev.tilework.Ops;
import dev.tilework.Padding;
import dev.tilework.Tensor;
import dev.tilework.TensorScope;
import dev.tilework.bench.job.ImageJob;
import dev.tilework.bench.job.Job;
import dev.tilework.examples.Features;
import com.fasterxml.jackson.jr.ob.JSON;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.IntToLongFunction;
import java.util.function.Supplier;

/**
 * Sweeps widths, element sizes, input counts and offsets under the simulator, and fails on a cliff. A case's load is the
 * largest of its sector traffic, its instructions over 158 and its shared-memory passes over 79: the share of a plain
 * copy's time that an H100's busiest unit would need. These are counts, not timings. Run it with .ci/sweep.
 */
public final class Sweep {
    private static final double CLIFF = 1.3;

    /** A transposed tile has short lines on both sides. */
    private static final double TRANSPOSE_CLIFF = 1.7;

    private static final long BYTES = 2 << 20;
    private static final int[] WIDTHS = {1, 2, 3, 4, 6, 8, 13, 16, 24, 31, 48, 64, 100, 127, 128, 255, 520, 1024, 1031, 2047, 4096, 4097};
    private static final List<DType> SIZES = List.of(DType.UINT8, DType.FLOAT16, DType.FLOAT32, DType.FLOAT64, DType.COMPLEX128);
    private static final Path REPORT = Path.of(System.getenv("PTXSIM_REPORT"));
    private static final Device GPU = Device.cuda(0);

    private static String only;
    private static int cases;
    private static int cliffs;
    private static double worst;

    private Sweep() {}

    public static void main(String[] args) throws IOException {
        only = args.length == 0 ? "" : args[0];
        for (int width : WIDTHS) {
            for (int inputs : new int[] {2, 5, 16, 100, 1000}) {
                concat("equal " + inputs + " x " + width, DType.UINT8, inputs, _ -> width, 0);
            }
            concat("ragged 9 to " + width, DType.UINT8, 9, i -> 1 + (width - 1L) * i / 8, 0);
            concat("one odd, 8 x " + width, DType.UINT8, 9, i -> i == 3 ? 1 : width, 0);
            for (DType dtype : SIZES) {
                int size = dtype.bits() / 8;
                if (size > 1 && width * size <= 4200) {
                    concat("sized " + dtype + " 3 x " + width, dtype, 3, _ -> width, 0);
                }
                if (size <= 4 && width * size <= 4200) {
                    long rows = BYTES / size / (width + 2) / 102;
                    pad("pad rows " + dtype + " " + width, dtype, new long[] {rows * 102, width}, 1, 1);
                    pad("pad planes " + dtype + " " + width, dtype, new long[] {rows + 1, 100, width}, 1, 1, 1, 1);
                }
            }
        }
        for (int offset = 0; offset < 16; offset++) {
            for (int width : new int[] {3, 250, 1 << 20}) {
                concat("offset " + offset + ", 2 x " + width, DType.UINT8, 2, _ -> width, offset);
            }
        }
        for (DType dtype : SIZES) {
            long size = dtype.bits() / 8;
            measure("transpose " + dtype, () -> input(dtype, 0, 1024, BYTES / 1024 / size).permute(1, 0).contiguous());
            measure("transpose to planes " + dtype, () -> input(dtype, 0, 2, BYTES / 8 / size, 3).permute(0, 2, 1).contiguous());
            measure("transpose to pixels " + dtype, () -> input(dtype, 0, 2, 3, BYTES / 8 / size).permute(0, 2, 1).contiguous());
        }
        measure("transpose odd sides", () -> input(DType.UINT8, 0, BYTES / 205, 205).permute(1, 0).contiguous());
        pad("pad images", DType.FLOAT32, new long[] {16, 3, 224, 224}, 3, 3, 3, 3);
        pad("pad pixels", DType.UINT8, new long[] {50, 224, 224, 3}, 0, 0, 3, 3, 3, 3);
        pad("pad channels", DType.UINT8, new long[] {1, 1000, 1500, 3}, 0, 1, 1, 1, 1, 1);
        measure("strided heads", () -> Ops.concat(List.of(input(DType.BFLOAT16, 0, 80, 128, 256).slice(2, 0, 128), input(DType.BFLOAT16, 0, 80, 128, 64)), 2));
        measure("strided box", () -> input(DType.FLOAT32, 0, 64, 130, 80).slice(1, 1, 129).slice(2, 8, 72).contiguous());
        concat("huge among tiny", DType.FLOAT32, 1000, i -> i == 500 ? 2 * BYTES : 3, 0);
        concat("long among short", DType.FLOAT32, 1001, i -> i == 7 ? 3000 : 1 + i % 5, 0);
        jobs();
        System.out.printf("%d cases, %d cliffs; the highest load is %.2f%n", cases, cliffs, worst);
        System.exit(cliffs == 0 ? 0 : 1);
    }

    /** The three whole jobs, at the benchmark's sizes. The tokens reach the device in their final form. */
    private static void jobs() throws IOException {
        ImageJob images = (ImageJob) Job.named("job_images", false);
        measure("job images", images.frames().stream().mapToLong(frame -> frame.bgr().length).sum(), () -> images.run(GPU));
        Job features = Job.named("job_features", false);
        long rowBytes = Float.BYTES * Features.EMBEDDING + Integer.BYTES * (Features.COUNTS + 1) + Double.BYTES;
        measure("job features", rowBytes * (Integer) features.facts().get("rows"), () -> features.run(GPU));
        measure("job tokens", -1, () -> Job.named("job_tokens", false).run(GPU));
    }

    private static Tensor input(DType dtype, int offset, long... shape) {
        long count = java.util.Arrays.stream(shape).reduce(1, (a, b) -> a * b);
        return Tensor.empty(GPU, dtype, count + offset).slice(0, offset, count + offset).reshape(shape);
    }

    private static void concat(String name, DType dtype, int inputs, IntToLongFunction width, int offset) throws IOException {
        measure(name, () -> {
            long row = java.util.stream.IntStream.range(0, inputs).mapToLong(width).sum() * dtype.bits() / 8;
            // Many short inputs get more rows, as they have at the sizes that fill a whole GPU.
            long rows = Math.max(Math.max(BYTES * (inputs >= 100 ? 4 : 1) / row, 1), row / inputs < 300 ? 256 : 1);
            List<Tensor> parts = new ArrayList<>();
            for (int i = 0; i < inputs; i++) {
                parts.add(input(dtype, offset * (i + 1) % 16, rows, width.applyAsLong(i)));
            }
            return Ops.concat(parts, 1);
        });
    }

    private static void pad(String name, DType dtype, long[] shape, long... amounts) throws IOException {
        measure(name, () -> Ops.pad(input(dtype, 0, shape), Padding.lastAxisFirst(amounts)));
    }

    private static void measure(String name, Supplier<Tensor> op) throws IOException {
        measure(name, -1, () -> List.of(op.get()));
    }

    /** The op must read this many bytes or, for -1, as many as it writes. */
    private static void measure(String name, long read, Supplier<List<Tensor>> op) throws IOException {
        if (!name.matches(only + ".*")) {
            return;
        }
        Files.deleteIfExists(REPORT);
        double bytes;
        try (TensorScope _ = TensorScope.open()) {
            double written = op.get().stream().mapToLong(result -> result.size() * result.dtype().bits() / 8).sum();
            bytes = read < 0 ? written : (read + written) / 2;
            GPU.synchronize();
        }
        List<String> launches = Files.readAllLines(REPORT);
        Map<String, Object> counts = JSON.std.mapFrom(launches.getFirst());
        double traffic = 32 * (count(counts, "load_sectors") + count(counts, "store_sectors")) / (2 * bytes);
        double instructions = count(counts, "instructions") * 512 / bytes;
        double passes = count(counts, "shared_wavefronts") * 512 / bytes;
        double request = (count(counts, "load_bytes") + count(counts, "store_bytes")) / (count(counts, "load_requests") + count(counts, "store_requests"));
        double load = Math.max(traffic, Math.max(instructions / 158, passes / 79));
        boolean cliff = load > (name.startsWith("transpose") ? TRANSPOSE_CLIFF : CLIFF) || launches.size() > 1 || count(counts, "local_accesses") > 0;
        cases++;
        cliffs += cliff ? 1 : 0;
        worst = Math.max(worst, load);
        System.out.printf("%-32s load %.2f  traffic %.2f  instr %3.0f  shared %3.0f  request %3.0f  flight %4.0f  %s%s%n", name, load, traffic, instructions, passes, request,
                count(counts, "load_bytes") / count(counts, "load_waits"), counts.get("kernel"), cliff ? "  CLIFF" : "");
    }

    private static double count(Map<String, Object> counts, String name) {
        return ((Number) counts.get(name)).doubleValue();
    }
}
