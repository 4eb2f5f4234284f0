package dev.tilework.bench;

import dev.tilework.DType;
import dev.tilework.Device;
import dev.tilework.Ops;
import dev.tilework.Tensor;
import dev.tilework.TensorLayout;
import dev.tilework.TensorScope;
import dev.tilework.graph.Graph.Placement;
import dev.tilework.graph.Program;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;
import java.util.stream.Stream;

/** Fused graphs beside the same graphs with fusion off, and beside eager calls. */
public final class GraphCases {
    private static final String DRAWN = "graph_drawn";

    public static final List<String> NAMES =
            Stream.concat(NamedChain.NAMES.stream(), Stream.of(DRAWN)).toList();

    /** On a GPU the first run launches, the second records a CUDA graph, and the later ones replay it. */
    private static final int CHECKED_RUNS = 3;

    private final Device device;
    private final boolean quick;
    private final Map<String, Object> report = new LinkedHashMap<>();

    private GraphCases(Device device, boolean quick) {
        this.device = device;
        this.quick = quick;
    }

    public static Map<String, Object> run(String name, Device device, boolean quick) {
        GraphCases cases = new GraphCases(device, quick);
        cases.report.put("name", name);
        cases.report.put("op", "graph");
        cases.report.put("template", "graph");
        int scale = Harness.isSimulated(device) ? 1 : device.isCuda() ? 256 : 32;
        try (TensorScope _ = TensorScope.open()) {
            if (name.equals(DRAWN)) {
                cases.drawn((long) scale << 15);
            } else {
                cases.named(name, new NamedChain(name, device, scale));
            }
        } finally {
            device.releaseCache();
        }
        cases.report.put("checked", true);
        return cases.report;
    }

    private void named(String name, NamedChain chain) {
        try (Program fused = chain.compile(Placement.IN_PLACE);
                Program separate = chain.compile(Placement.SEPARATE)) {
            Tensor expected = chain.eager(chain.inputs).to(Device.cpu());
            check(name, chain, fused, expected);
            check(name, chain, separate, expected);
            if (Harness.isSimulated(device)) {
                return;
            }
            Supplier<Tensor> join = chain.eagerJoin();
            List<Stopwatch.Timing> timings = new Stopwatch(device, quick)
                    .time(
                            false,
                            List.of(
                                    call(fused, chain),
                                    call(separate, chain),
                                    () -> chain.eager(chain.inputs).close(),
                                    () -> join.get().close()));
            check(name, chain, fused, expected);
            report.put("millis", timings.get(0).millis());
            report.put("spread", timings.get(0).spread());
            if (device.isCuda()) {
                report.put("hostMillis", timings.get(0).hostMillis());
            }
            report.put("separateMillis", timings.get(1).millis());
            report.put("eagerMillis", timings.get(2).millis());
            report.put("eagerJoinMillis", timings.get(3).millis());
        }
    }

    /** Reports each graph's time as a share of its time with fusion off. */
    private void drawn(long elements) {
        List<Double> shares = new ArrayList<>();
        for (int seed = 0; seed < (quick || Harness.isSimulated(device) ? 10 : 60); seed++) {
            try (TensorScope _ = TensorScope.open()) {
                Chain chain = new DrawnChain(seed, device, elements);
                try (Program fused = chain.compile(Placement.IN_PLACE);
                        Program separate = chain.compile(Placement.SEPARATE)) {
                    check(
                            DRAWN + " " + seed,
                            chain,
                            fused,
                            separate.run(chain.inputs).getFirst().to(Device.cpu()));
                    if (!Harness.isSimulated(device)) {
                        List<Stopwatch.Timing> timings = new Stopwatch(device, quick)
                                .time(false, List.of(call(fused, chain), call(separate, chain)));
                        shares.add(
                                timings.getFirst().millis() / timings.getLast().millis());
                    }
                }
            }
        }
        if (!shares.isEmpty()) {
            report.put("sharesOfSeparate", shares);
            report.put(
                    "meanShareOfSeparate",
                    Math.exp(shares.stream().mapToDouble(Math::log).average().orElseThrow()));
            report.put("worstShareOfSeparate", Collections.max(shares));
        }
    }

    /** Equal arrays of these may differ in which NaN a NaN is. */
    private static double[] values(Tensor tensor) {
        return Ops.cast(tensor.toLayout(TensorLayout.PLAIN), DType.FLOAT64).toDoubleArray();
    }

    private static Runnable call(Program program, Chain chain) {
        return () -> program.run(chain.inputs).getFirst().close();
    }

    private void check(String name, Chain chain, Program program, Tensor expected) {
        try (TensorScope _ = TensorScope.open()) {
            Tensor out = program.run(chain.inputs).getFirst();
            byte[] bytes = expected.toByteArray();
            for (int run = 0; run < CHECKED_RUNS; run++) {
                out.copyFrom(new byte[bytes.length]);
                program.run(chain.inputs, List.of(out));
                if (!Arrays.equals(bytes, out.toByteArray()) && !Arrays.equals(values(expected), values(out))) {
                    throw new IllegalStateException(name + " differs from its ops made one by one");
                }
            }
        }
    }
}
