package dev.tilework.bench;

import static dev.tilework.DType.FLOAT32;

import dev.tilework.DType;
import dev.tilework.Device;
import dev.tilework.Ops;
import dev.tilework.Tensor;
import dev.tilework.TensorScope;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.function.DoubleConsumer;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Awkward work on the CPU, each timed beside its easy neighbour. Both write into outputs that they keep. */
public final class CliffCases {
    public static final List<String> NAMES = List.of(
            "cliff_widths",
            "cliff_mixed_memory",
            "cliff_new_constants",
            "cliff_tails_f32",
            "cliff_tails_f64",
            "cliff_float8",
            "cliff_float4",
            "cliff_eight_axes",
            "cliff_entries",
            "cliff_matmul_f32",
            "cliff_matmul_f64",
            "cliff_matmul_tall");

    private static final int ELEMENTS = 1 << 20;
    private static final int ROWS = 2000;
    private static final int MAX_WIDTH = 64;

    private record Pair(Runnable awkward, String beside, Runnable easy, double target) {}

    private final Random random = new Random(1);

    private CliffCases() {}

    public static Map<String, Object> run(String name, boolean quick) {
        try (TensorScope _ = TensorScope.open()) {
            Pair pair = new CliffCases().pair(name);
            List<Stopwatch.Timing> timings =
                    new Stopwatch(Device.cpu(), quick).time(true, List.of(pair.awkward, pair.easy));
            double millis = name.equals("cliff_widths")
                    ? slowestHundredth(pair.awkward)
                    : timings.getFirst().millis();
            return Map.of(
                    "name",
                    name,
                    "op",
                    "cliff",
                    "template",
                    "-",
                    "millis",
                    millis,
                    "cliff",
                    millis / timings.getLast().millis(),
                    "beside",
                    pair.beside,
                    "target",
                    pair.target);
        }
    }

    private static double slowestHundredth(Runnable call) {
        double[] millis = new double[10_000];
        for (int i = 0; i < millis.length; i++) {
            long start = System.nanoTime();
            call.run();
            millis[i] = (System.nanoTime() - start) / 1e6;
        }
        Arrays.sort(millis);
        return millis[millis.length * 99 / 100];
    }

    private Pair pair(String name) {
        return switch (name) {
            case "cliff_widths" -> widths();
            case "cliff_mixed_memory" -> mixedMemory();
            case "cliff_new_constants" -> newConstants();
            case "cliff_tails_f32" -> tails(FLOAT32);
            case "cliff_tails_f64" -> tails(DType.FLOAT64);
            case "cliff_float8" -> new Pair(cast(DType.FLOAT8_E4M3FN), "a cast to bfloat16", cast(DType.BFLOAT16), 3);
            case "cliff_float4" -> new Pair(cast(DType.FLOAT4_E2M1), "a cast to bfloat16", cast(DType.BFLOAT16), 3);
            case "cliff_eight_axes" ->
                new Pair(
                        copy(uniform(FLOAT32, 6, 6, 6, 6, 6, 6, 6, 6).permute(7, 6, 5, 4, 3, 2, 1, 0)),
                        "a plain transpose",
                        copy(uniform(FLOAT32, 1296, 1296).permute(1, 0)),
                        4);
            case "cliff_entries" -> new Pair(normalising(132_000), "131,000 entries", normalising(131_000), 1.5);
            case "cliff_matmul_f32" -> matmul(FLOAT32, 256, 256, 256);
            case "cliff_matmul_f64" -> matmul(DType.FLOAT64, 256, 256, 256);
            default -> matmul(FLOAT32, 50_000, 8, 8);
        };
    }

    private Tensor uniform(DType dtype, long... shape) {
        return Ops.cast(Tensor.of(random.doubles(InputShape.count(shape)).toArray(), shape), dtype);
    }

    private static Runnable copy(Tensor view) {
        Tensor out = view.copy();
        return () -> out.copyFrom(view);
    }

    private Runnable cast(DType dtype) {
        return copy(uniform(FLOAT32, ELEMENTS).as(dtype));
    }

    private Runnable normalising(int entries) {
        return copy(uniform(FLOAT32, 8, entries)
                .normalized(
                        1,
                        random.doubles(entries).toArray(),
                        random.doubles(entries, 1, 2).toArray()));
    }

    private Pair widths() {
        List<Tensor> byWidth = IntStream.rangeClosed(1, MAX_WIDTH)
                .mapToObj(width -> uniform(FLOAT32, ROWS, width))
                .toList();
        Supplier<Tensor> any = () -> byWidth.get(random.nextInt(MAX_WIDTH));
        List<Tensor> fixed = List.of(byWidth.get(20), byWidth.get(31), byWidth.get(43));
        return new Pair(
                () -> Ops.concat(List.of(any.get(), any.get(), any.get()), 1).close(),
                "a fixed shape's median, at the 99th percentile",
                () -> Ops.concat(fixed, 1).close(),
                8);
    }

    private Pair mixedMemory() {
        List<Tensor> natives =
                Stream.generate(() -> uniform(FLOAT32, ELEMENTS / 4)).limit(4).toList();
        Tensor out = Ops.stack(natives, 1);
        List<Tensor> mixed = natives;
        for (int mix = 15; mix > 0; mix--) {
            int onHeap = mix;
            mixed = IntStream.range(0, 4)
                    .mapToObj(i -> (onHeap >> i & 1) == 0
                            ? natives.get(i)
                            : Tensor.viewOf(natives.get(i).toFloatArray(), ELEMENTS / 4))
                    .toList();
            for (int call = 0; call < 50; call++) {
                Ops.stack(mixed, 1, out);
            }
        }
        List<Tensor> last = mixed;
        return new Pair(() -> Ops.stack(last, 1, out), "native inputs alone", () -> Ops.stack(natives, 1, out), 2);
    }

    private Pair newConstants() {
        Tensor values = uniform(FLOAT32, 64, 16);
        Tensor out = values.copy();
        DoubleConsumer scale = factor -> {
            try (Tensor scaled = values.scaled(factor, 1)) {
                out.copyFrom(scaled);
            }
        };
        return new Pair(() -> scale.accept(random.nextDouble(1, 2)), "the same constants", () -> scale.accept(2), 3);
    }

    private Pair tails(DType dtype) {
        Tensor anywhere = uniform(dtype, ELEMENTS);
        Tensor tiny = anywhere.scaled(1e-7, 1e-14).copy();
        Tensor out = anywhere.copy();
        return new Pair(() -> Ops.ndtri(tiny, out), "uniform p", () -> Ops.ndtri(anywhere, out), 3);
    }

    private Pair matmul(DType dtype, int rows, int depth, int columns) {
        Tensor left = uniform(dtype, rows, depth);
        Tensor right = uniform(dtype, depth, columns);
        Tensor out = Ops.matmul(left, right);
        return new Pair(
                () -> Ops.matmul(left, right, out),
                "a plain triple loop",
                TripleLoop.of(dtype, rows, depth, columns),
                1);
    }
}
