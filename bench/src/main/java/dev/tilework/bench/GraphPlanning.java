package dev.tilework.bench;

import dev.tilework.DType;
import dev.tilework.Device;
import dev.tilework.Padding;
import dev.tilework.Tensor;
import dev.tilework.TensorScope;
import dev.tilework.graph.Graph;
import dev.tilework.graph.Node;
import dev.tilework.graph.Program;
import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** What a graph costs the host before it moves anything. */
public final class GraphPlanning {
    public static final List<String> NAMES = List.of("graph_new_batch", "graph_compile_10k", "graph_compile_60k");

    private GraphPlanning() {}

    public static Map<String, Object> run(String name, boolean quick) {
        Map<String, Object> report = new LinkedHashMap<>(Map.of("name", name, "op", "graph", "template", "-"));
        if (name.equals("graph_new_batch")) {
            Map<String, Double> added = new LinkedHashMap<>();
            NamedChain.NAMES.forEach(chain -> added.put(chain, addedByNewBatch(chain, quick)));
            report.put("addedEagerRuns", added);
            report.put("mostAddedEagerRuns", Collections.max(added.values()));
        } else {
            report.put("millis", compileMillis(name.endsWith("10k") ? 10_000 : 60_000));
        }
        return report;
    }

    /** What a run at a size that its program has not seen adds, in tiny eager runs of the same chain. */
    private static double addedByNewBatch(String name, boolean quick) {
        try (TensorScope _ = TensorScope.open()) {
            NamedChain chain = new NamedChain(name, Device.cpu(), 0);
            List<Tensor> shorter =
                    chain.inputs.stream().map(input -> input.slice(0, 0, -1)).toList();
            List<Stopwatch.Timing> timings = new Stopwatch(Device.cpu(), quick)
                    .time(
                            true,
                            List.of(
                                    () -> runBoth(chain, shorter, chain.inputs),
                                    () -> runBoth(chain, chain.inputs, chain.inputs),
                                    () -> chain.eager(chain.inputs).close()));
            return (timings.get(0).millis() - timings.get(1).millis())
                    / timings.get(2).millis();
        }
    }

    private static void runBoth(Chain chain, List<Tensor> first, List<Tensor> second) {
        try (Program program = chain.compile(Graph.Placement.IN_PLACE)) {
            program.run(first).getFirst().close();
            program.run(second).getFirst().close();
        }
    }

    /** Half of the nodes are parts of one wide concat, and half are one long chain after it. */
    private static double compileMillis(int nodes) {
        long start = System.nanoTime();
        Graph graph = new Graph();
        List<Node> parts = new ArrayList<>();
        for (int i = 0; i < nodes / 6; i++) {
            parts.add(graph.pad(graph.ndtri(graph.input(DType.FLOAT32, 2, 6)), Padding.lastAxisFirst(1, 1)));
        }
        Node last = graph.concat(parts, 0);
        for (int i = 0; i < nodes / 4; i++) {
            last = graph.flip(graph.scaled(last, 0.5, i), i % 2);
        }
        graph.compile(Device.cpu(), List.of(last)).close();
        return (System.nanoTime() - start) / 1e6;
    }
}
