package dev.tilework.conformance;

import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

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
