package dev.tilework.conformance;

import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.tilework.Collation;
import dev.tilework.DType;
import dev.tilework.Device;
import dev.tilework.Ops;
import dev.tilework.Padding;
import dev.tilework.Tensor;
import dev.tilework.TensorLayout;
import dev.tilework.TensorScope;
import dev.tilework.graph.Graph;
import dev.tilework.graph.Node;
import dev.tilework.graph.Program;
import dev.tilework.internal.layout.Shapes;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class GraphTest extends OnDevice {
    private static final Padding BORDER = Padding.lastAxisFirst(1, 1, 1, 1);

    /** A node, and the same calls on {@link Ops} as a function of the inputs. */
    private record Value(Node node, Function<List<Tensor>, Tensor> eager) {}

    /** Builds a random graph from its output back, so that every shape fits. */
    private static final class RandomGraph {
        private final Graph graph = new Graph();
        private final List<Node> inputs = new ArrayList<>();
        private final List<Value> made = new ArrayList<>();
        private final Cases cases;

        RandomGraph(Cases cases) {
            this.cases = cases;
        }

        Value value(long[] shape, TensorLayout layout, int depth) {
            List<Value> alike = made.stream()
                    .filter(v -> Arrays.equals(v.node().shape(), shape)
                            && v.node().layout().equals(layout))
                    .toList();
            made.add(
                    !alike.isEmpty() && cases.oneIn(3)
                            ? alike.get(cases.random.nextInt(alike.size()))
                            : fresh(shape, layout, depth));
            return made.getLast();
        }

        private Value fresh(long[] shape, TensorLayout layout, int depth) {
            int choice = depth <= 0 ? -1 : cases.random.nextInt(9);
            int rank = shape.length;
            int axis = cases.random.nextInt(rank);
            if (choice < 0) {
                int index = inputs.size();
                inputs.add(graph.input(DType.FLOAT32, layout, shape));
                return new Value(inputs.getLast(), tensors -> tensors.get(index));
            } else if (choice < 4) {
                return join(
                        shape,
                        layout,
                        depth,
                        axis,
                        shape[axis] > 0 && shape[axis] <= 4 && rank > (layout.c0() == 0 ? 1 : 2));
            } else if (layout.c0() != 0 || (choice == 4 && rank >= 2)) {
                Value other = value(
                        shape,
                        layout.c0() == 0 ? TensorLayout.fractalNz(cases.pick(4, 16)) : TensorLayout.PLAIN,
                        depth - cases.pick(0, 1));
                return unary(other, graph.toLayout(other.node(), layout), x -> x.toLayout(layout));
            } else if (choice == 5 && rank == 2 && shape[1] % 2 == 0) {
                Value deep = value(new long[] {shape[0], 2, shape[1] / 2}, layout, depth - 1);
                return unary(deep, graph.flatten(deep.node(), -2), x -> Ops.flatten(x, -2));
            } else if (choice == 6) {
                Value x = value(shape, layout, depth - 1);
                return cases.oneIn(2)
                        ? unary(x, graph.ndtri(x.node()), Ops::ndtri)
                        : unary(
                                x,
                                graph.cast(graph.cast(x.node(), DType.INT32), DType.FLOAT32),
                                t -> Ops.cast(Ops.cast(t, DType.INT32), DType.FLOAT32));
            }
            long[] amounts = new long[2 * rank];
            long[] inner = shape.clone();
            amounts[2 * (rank - 1 - axis) + cases.pick(0, 1)] = Math.min(cases.pick(-1, 1, 1, 2), shape[axis]);
            inner[axis] -= LongStream.of(amounts).sum();
            Padding padding = Padding.lastAxisFirst(amounts)
                    .withMode(
                            Math.min(inner[axis], shape[axis]) > 0 && cases.oneIn(4)
                                    ? Padding.Mode.REFLECT
                                    : Padding.Mode.CONSTANT);
            Value x = value(inner, layout, depth - 1);
            return unary(x, graph.pad(x.node(), padding), t -> Ops.pad(t, padding));
        }

        private Value join(long[] shape, TensorLayout layout, int depth, int axis, boolean stack) {
            long cut = cases.oneIn(2) ? shape[axis] / 2 : cases.random.nextLong(shape[axis] + 1);
            List<Value> parts = stack
                    ? LongStream.range(0, shape[axis])
                            .mapToObj(_ -> value(Shapes.removed(shape, axis), layout, depth - 1))
                            .toList()
                    : Stream.of(cut, shape[axis] - cut)
                            .map(length -> value(Shapes.with(shape, axis, length), layout, depth - 1))
                            .toList();
            List<Node> nodes = parts.stream().map(Value::node).toList();
            int given = cases.oneIn(2) ? axis : axis - shape.length;
            return new Value(stack ? graph.stack(nodes, given) : graph.concat(nodes, given), tensors -> {
                List<Tensor> operands =
                        parts.stream().map(part -> part.eager().apply(tensors)).toList();
                return stack ? Ops.stack(operands, given) : Ops.concat(operands, given);
            });
        }

        private static Value unary(Value input, Node node, UnaryOperator<Tensor> op) {
            return new Value(node, input.eager().andThen(op));
        }
    }

    @Test
    void randomGraphsGiveTheBytesOfEagerCalls() {
        Cases.forSeeds(device, device.isCuda() ? 60 : 250, cases -> {
            RandomGraph random = new RandomGraph(cases);
            long[] shape = cases.oneIn(2)
                    ? new long[] {cases.pick(2, 32), cases.pick(6, 160)}
                    : new long[] {cases.pick(1, 3), cases.pick(2, 32), cases.pick(3, 32, 130)};
            List<Value> outputs = new ArrayList<>(
                    List.of(random.value(shape, cases.oneIn(5) ? TensorLayout.fractalNz(16) : TensorLayout.PLAIN, 4)));
            while (cases.oneIn(2)) {
                outputs.add(random.made.get(cases.random.nextInt(random.made.size())));
            }
            List<Node> nodes = outputs.stream().map(Value::node).toList();
            try (Program placed = random.graph.compile(device, nodes);
                    Program separate = random.graph.compile(device, nodes, Graph.Placement.SEPARATE)) {
                for (boolean strided : new boolean[] {false, true}) {
                    List<Tensor> inputs = random.inputs.stream()
                            .map(node -> tensorFor(cases, node, strided))
                            .toList();
                    List<byte[]> expected = outputs.stream()
                            .map(value -> value.eager().apply(inputs).toByteArray())
                            .toList();
                    List<Tensor> out = nodes.stream()
                            .map(node -> tensorFor(cases, node, strided))
                            .toList();
                    for (int run = 0; run < 4; run++) {
                        Program program = run == 0 ? separate : placed;
                        List<Tensor> results = run < 2 ? program.run(inputs) : program.run(inputs, out);
                        for (int i = 0; i < results.size(); i++) {
                            assertArrayEquals(expected.get(i), results.get(i).toByteArray(), program.explain());
                            results.get(i).copyFrom(new byte[expected.get(i).length]);
                        }
                    }
                }
            }
        });
    }

    private Tensor tensorFor(Cases cases, Node node, boolean strided) {
        Tensor values = cases.target(DType.FLOAT32, node.shape()).view();
        return (strided ? values : Ops.concat(List.of(values), 0)).toLayout(node.layout());
    }

    private String explain(Graph graph, Node... outputs) {
        try (Program program = graph.compile(device, List.of(outputs))) {
            return program.explain().replace(" on " + device, "");
        }
    }

    @Test
    void aConcatOfProducersIsThreeLaunchesAndNoWorkspace() {
        Graph g = new Graph();
        Node a = g.ndtri(g.input(DType.FLOAT32, 5, 8));
        Node b = g.ndtri(g.input(DType.FLOAT32, 3, 8));
        g.ndtri(a);
        Node c = g.pad(g.input(DType.FLOAT32, 2, 6), BORDER);
        String text = explain(g, g.flatten(g.concat(List.of(a, b, c), 0)));
        assertTrue(text.startsWith("3 launches, with a workspace of 0 bytes"), text);
        assertTrue(text.contains("concat#7 float32 [12, 8]: no task"), text);
    }

    private static Node produced(Graph g, long... shape) {
        return g.ndtri(g.input(DType.FLOAT32, shape));
    }

    @Test
    void thePassPlacesWhatItCanAndSaysWhatStoppedTheRest() {
        Graph g = new Graph();
        TensorLayout nz = TensorLayout.fractalNz(16);
        Function<long[], Node> blocked = shape -> g.toLayout(g.input(DType.FLOAT32, shape), nz);
        Node twice = produced(g, 4);
        Map<Node, String> expected = Map.of(
                g.stack(List.of(produced(g, 1, 1), produced(g, 1, 1)), 2), "2 launches, with a workspace of 0",
                g.concat(List.of(g.concat(List.of(produced(g, 3), produced(g, 5)), -1), produced(g, 7)), 0),
                        "3 launches, with a workspace of 0",
                g.concat(List.of(produced(g, 9, 256), produced(g, 9, 64)), 1), "2 launches, with a workspace of 0",
                g.pad(produced(g, 9, 256), BORDER), "2 launches, with a workspace of 0",
                g.concat(List.of(blocked.apply(new long[] {5, 32}), blocked.apply(new long[] {5, 7})), 1),
                        "2 launches, with a workspace of 0",
                g.concat(List.of(blocked.apply(new long[] {16, 9}), blocked.apply(new long[] {32, 9})), 0),
                        "2 launches, with a workspace of 0",
                g.stack(List.of(blocked.apply(new long[] {1, 16}), blocked.apply(new long[] {1, 16})), 1),
                        "copies inputs 0, 1: its FRACTAL_NZ blocks",
                g.concat(List.of(produced(g, 9, 2), produced(g, 9, 3)), 1),
                        "copies inputs 0, 1: its producer would write strided runs",
                g.concat(List.of(produced(g, 4), g.input(DType.FLOAT32, 4)), 0),
                        "moves 16 bytes\n  copies input 1: it is a graph input",
                g.concat(List.of(twice, twice), 0), "copies input 1: it is used twice");
        expected.forEach((output, part) -> assertTrue(explain(g, output).contains(part), explain(g, output)));
    }

    @Test
    void theWorkspaceReusesDeadValues() {
        Graph g = new Graph();
        Node chain = g.input(DType.FLOAT32, 1024);
        for (int i = 0; i < 10; i++) {
            chain = g.ndtri(chain);
        }
        try (Program program = g.compile(device, List.of(chain))) {
            assertEquals(2 * 4096, program.workspaceBytes());
        }
    }

    @Test
    void collateGivesBothItsResults() {
        Graph g = new Graph();
        List<Node> batch = g.collate(List.of(g.input(DType.INT32, 1), g.input(DType.INT32, 2)), Collation.toLongest());
        try (Program program =
                g.compile(device, List.of(g.concat(List.of(batch.get(0), g.cast(batch.get(1), DType.INT32)), 0)))) {
            assertArrayEquals(
                    new int[] {5, 0, 6, 7, 1, 0, 1, 1},
                    program.run(List.of(ints(5), ints(6, 7))).getFirst().toIntArray());
        }
    }

    @Test
    void runsFromManyThreadsTakeTurns() {
        Graph g = new Graph();
        Node x = g.input(DType.INT32, 500);
        try (Program program = g.compile(device, List.of(g.cast(g.cast(x, DType.INT64), DType.INT32)))) {
            IntStream.range(0, 200).parallel().forEach(i -> {
                try (TensorScope _ = TensorScope.open()) {
                    int[] values = IntStream.range(i, i + 500).toArray();
                    assertArrayEquals(
                            values,
                            program.run(List.of(ints(values))).getFirst().toIntArray());
                }
            });
        }
    }

    @Test
    void badGraphsGetClearErrors() {
        Graph g = new Graph();
        Node x = g.input(DType.INT32, 2);
        refused("another graph", () -> g.concat(List.of(x, new Graph().input(DType.INT32, 2)), 0));
        refused("axis 1 is out of range", () -> g.concat(List.of(x), 1));
        refused("split a byte", () -> g.pad(g.cast(x, DType.FLOAT4_E2M1), Padding.lastAxisFirst(1, 1)));
        refused("no outputs", () -> g.compile(device, List.of()));
        Program program = g.compile(device, List.of(x));
        Tensor input = ints(1, 2);
        refused("input 0 is int32 [3], but the graph takes int32 [2]", () -> program.run(List.of(ints(1, 2, 3))));
        refused("input 0 is int64", () -> program.run(List.of(zeros(DType.INT64, 2))));
        refused("has 1 inputs", () -> program.run(List.of()));
        refused("overlaps input 0", () -> program.run(List.of(input), List.of(input)));
        if (device.isCuda()) {
            refused("input 0 is on cpu", () -> program.run(List.of(input.to(Device.cpu()))));
        }
        program.close();
        program.close();
        assertThrows(IllegalStateException.class, () -> program.run(List.of(input)));
    }
}
