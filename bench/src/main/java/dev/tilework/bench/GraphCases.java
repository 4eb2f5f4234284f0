package dev.tilework.bench;

import dev.tilework.DType;
import dev.tilework.Device;
import dev.tilework.Ops;
import dev.tilework.Padding;
import dev.tilework.Tensor;
import dev.tilework.TensorScope;
import dev.tilework.graph.Graph;
import dev.tilework.graph.Node;
import dev.tilework.graph.Program;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.IntStream;

/** Compiled graphs beside the same calls made one by one. */
public final class GraphCases {
    public static final List<String> NAMES = List.of("graph_concat", "graph_stack");

    private static final Padding BORDER = Padding.lastAxisFirst(1, 1, 1, 1);

    private static final int CHECKED_RUNS = 3;

    private final Device device;
    private final Graph graph = new Graph();
    private final List<Tensor> inputs = new ArrayList<>();
    private final List<Node> nodes = new ArrayList<>();
    private final List<Supplier<Tensor>> producers = new ArrayList<>();
    private final Random random = new Random(5);

    private GraphCases(Device device) {
        this.device = device;
    }

    /** graph_concat is flatten(concat(ndtri(a), ndtri(b), pad(c))), and graph_stack a stack of 64 pads. */
    public static Map<String, Object> run(String name, Device device, boolean quick) {
        long scale = Harness.isSimulated(device) ? 1 : device.isCuda() ? 256 : 32;
        try (TensorScope _ = TensorScope.open()) {
            GraphCases built = new GraphCases(device);
            boolean stack = name.equals("graph_stack");
            if (stack) {
                IntStream.range(0, 64).forEach(_ -> built.addPad(Math.max(scale / 8, 1), 222, scale == 1 ? 14 : 222));
            } else {
                built.addNdtri(128 * scale, 1024);
                built.addNdtri(128 * scale, 1024);
                built.addPad(128 * scale - 2, 1022);
            }
            return built.measure(name, stack, quick);
        } finally {
            device.releaseCache();
        }
    }

    private Node input(long... shape) {
        Tensor values = Tensor.of(random.doubles(InputShape.count(shape)).toArray(), shape);
        inputs.add(Ops.cast(values, DType.FLOAT32).to(device));
        values.close();
        return graph.input(DType.FLOAT32, shape);
    }

    private void addNdtri(long... shape) {
        nodes.add(graph.ndtri(input(shape)));
        Tensor input = inputs.getLast();
        producers.add(() -> Ops.ndtri(input));
    }

    private void addPad(long... shape) {
        nodes.add(graph.pad(input(shape), BORDER));
        Tensor input = inputs.getLast();
        producers.add(() -> Ops.pad(input, BORDER));
    }

    private Map<String, Object> measure(String name, boolean stack, boolean quick) {
        Function<List<Tensor>, Tensor> join = parts -> stack ? Ops.stack(parts, 0) : Ops.concat(parts, 0);
        Supplier<Tensor> eager = () -> {
            try (TensorScope scope = TensorScope.open()) {
                return scope.keep(Ops.flatten(
                        join.apply(producers.stream().map(Supplier::get).toList())));
            }
        };
        try (Program program =
                graph.compile(device, List.of(graph.flatten(stack ? graph.stack(nodes, 0) : graph.concat(nodes, 0))))) {
            Tensor expected = eager.get().to(Device.cpu());
            Tensor out = Tensor.empty(device, expected.dtype(), expected.shape());
            // On a GPU the first run launches, the second records a CUDA graph, and the later ones replay it.
            for (int run = 0; run < CHECKED_RUNS; run++) {
                check(name, program, out, expected);
            }
            Map<String, Object> report = new LinkedHashMap<>();
            report.put("name", name);
            report.put("op", "graph");
            report.put("template", "graph");
            report.put("checked", true);
            if (!Harness.isSimulated(device)) {
                List<Tensor> parts = producers.stream().map(Supplier::get).toList();
                List<Stopwatch.Timing> timings = new Stopwatch(device, quick)
                        .time(
                                false,
                                List.of(
                                        () -> program.run(inputs).getFirst().close(),
                                        () -> eager.get().close(),
                                        () -> join.apply(parts).close()));
                report.put("millis", timings.get(0).millis());
                report.put("spread", timings.get(0).spread());
                check(name, program, out, expected);
                if (device.isCuda()) {
                    report.put("hostMillis", timings.get(0).hostMillis());
                }
                report.put("eagerMillis", timings.get(1).millis());
                report.put("eagerJoinMillis", timings.get(2).millis());
            }
            return report;
        }
    }

    private void check(String name, Program program, Tensor out, Tensor expected) {
        try (TensorScope _ = TensorScope.open()) {
            out.copyFrom(Tensor.zeros(device, out.dtype()).broadcastTo(out.shape()));
            program.run(inputs, List.of(out));
            if (out.to(Device.cpu()).segment().mismatch(expected.segment()) >= 0) {
                throw new IllegalStateException(name + " differs from the eager calls");
            }
        }
    }
}
