package dev.tilework.conformance;

import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.tilework.DType;
import dev.tilework.Padding;
import dev.tilework.Scalar;
import dev.tilework.Tensor;
import dev.tilework.TensorLayout;
import dev.tilework.graph.Graph;
import dev.tilework.graph.Node;
import dev.tilework.graph.Program;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import org.junit.jupiter.api.Test;

/** Random graphs give the same bits fused, separate and eager, whatever lengths their open dims take. */
class DrawnGraphTest extends OnDevice {
    @Test
    void fusedSeparateAndEagerAgree() {
        Cases.forSeeds(device, device.isCuda() ? 100 : 500, cases -> {
            DrawnGraph drawn = new DrawnGraph(cases, device);
            List<Node> outputs = new ArrayList<>(List.of(drawn.lastNode()));
            while (cases.oneIn(3)) {
                outputs.add(drawn.anyNode());
            }
            try (Program fused = drawn.graph.compile(device, outputs);
                    Program separate = drawn.graph.compile(device, outputs, Graph.Placement.SEPARATE)) {
                for (int growth : new int[] {0, cases.pick(1, 2, 4)}) {
                    drawn.evaluate(growth);
                    List<Tensor> inputs =
                            drawn.inputs.stream().map(drawn::value).toList();
                    if (inputs.stream().allMatch(Objects::nonNull)) {
                        check(cases, drawn, fused, inputs, outputs);
                        check(cases, drawn, separate, inputs, outputs);
                    }
                }
            }
        });
    }

    /** Borders that run along several parts are cut where the parts meet, which only large values are worth. */
    @Test
    void nestedPadsAndJoinsOfLargeValuesAgree() {
        Cases.forSeeds(device, device.isCuda() ? 8 : 40, cases -> {
            Graph g = new Graph();
            long[] shape = {cases.pick(40, 90), cases.pick(30, 70), cases.pick(1, 3, 5)};
            List<Tensor> inputs = new ArrayList<>();
            List<Node> parts = new ArrayList<>();
            for (int i = 0; i < 3; i++) {
                inputs.add(Tensor.of(cases.random.doubles(Oracle.count(shape)).toArray(), shape)
                        .to(device));
                long down = cases.random.nextInt(4);
                long across = cases.random.nextInt(4);
                parts.add(g.pad(
                        g.input(DType.FLOAT64, shape),
                        Padding.numpy(down, 3 - down, across, 3 - across, 0, 0),
                        Scalar.of(i)));
            }
            Node joined = g.flip(g.concat(parts, cases.random.nextInt(3)), cases.random.nextInt(3));
            double[] factors = cases.random.doubles(joined.shape()[0]).toArray();
            Padding border = Padding.lastAxisFirst(1, 0, 0, 2)
                    .withMode(cases.oneIn(2) ? Padding.Mode.EDGE : Padding.Mode.CONSTANT);
            List<Node> output =
                    List.of(g.scaled(g.flip(g.pad(joined, border), cases.random.nextInt(3)), 0, factors, factors));
            try (Program fused = g.compile(device, output);
                    Program separate = g.compile(device, output, Graph.Placement.SEPARATE)) {
                DrawnViews.assertSameValues(
                        separate.run(inputs).getFirst(), fused.run(inputs).getFirst());
            }
        });
    }

    private void check(Cases cases, DrawnGraph drawn, Program program, List<Tensor> inputs, List<Node> outputs) {
        List<Tensor> expected = outputs.stream().map(drawn::value).toList();
        if (expected.stream().anyMatch(Objects::isNull)) {
            refused("#", () -> program.run(inputs));
            return;
        }
        List<Tensor> targets =
                expected.stream().map(like -> target(cases, like)).toList();
        for (int run = 0; run < 2; run++) {
            List<Tensor> results = run == 0 ? program.run(inputs) : program.run(inputs, targets);
            try {
                for (int i = 0; i < results.size(); i++) {
                    assertSame(outputs.get(i), expected.get(i), results.get(i));
                }
            } catch (AssertionError e) {
                throw new AssertionError(e.getMessage() + "\n" + program.explain(), e);
            }
        }
        assertTrue(program.explain().contains("workspace of " + program.workspaceBytes() + " bytes"));
    }

    /** It holds rubbish, even in the padding of FRACTAL_NZ. */
    private Tensor target(Cases cases, Tensor like) {
        if (like.dtype().bits() >= 8 && like.layout().c0() == 0) {
            return cases.target(like.dtype(), like.shape()).view();
        }
        Tensor target = like.copy();
        byte[] rubbish = target.toByteArray();
        cases.random.nextBytes(rubbish);
        target.copyFrom(rubbish);
        return target;
    }

    private static void assertSame(Node node, Tensor expected, Tensor actual) {
        long[] declared = node.shape();
        Arrays.setAll(declared, axis -> declared[axis] < 0 ? actual.shape()[axis] : declared[axis]);
        assertArrayEquals(declared, actual.shape());
        assertEquals(expected.layout(), actual.layout());
        Tensor plain = actual.toLayout(TensorLayout.PLAIN);
        DrawnViews.assertSameValues(expected.toLayout(TensorLayout.PLAIN), plain);
        assertArrayEquals(
                plain.toLayout(actual.layout()).toByteArray(), actual.toByteArray(), "the padding of " + node);
    }
}
