package dev.tilework.conformance;

import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertNotSame;
import static org.junit.jupiter.api.Assertions.assertSame;

import dev.tilework.Collation;
import dev.tilework.DType;
import dev.tilework.Ops;
import dev.tilework.Padding;
import dev.tilework.Resize;
import dev.tilework.Scalar;
import dev.tilework.Tensor;
import dev.tilework.graph.Graph;
import dev.tilework.graph.Node;
import dev.tilework.graph.Program;
import dev.tilework.internal.backend.Plan;
import dev.tilework.internal.bridge.Internals;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.function.Supplier;
import org.junit.jupiter.api.Test;

class PlanCacheTest extends OnDevice {
    private Plan<?> planOf(Runnable op) {
        List<Plan<?>> plans = new ArrayList<>();
        Internals.access().engine(device).observe(plans::add);
        op.run();
        return plans.getLast();
    }

    @Test
    void aCallThatComesAgainIsNotPlannedAgain() {
        Runnable op = () -> Ops.concat(List.of(zeros(DType.INT32, 3, 5), zeros(DType.INT32, 3, 7)), 1);
        op.run();
        assertSame(planOf(op), planOf(op));
    }

    @Test
    void oldPlansMakeWay() {
        Tensor row = zeros(DType.INT32, 200);
        Runnable op = () -> Ops.pad(row, Padding.lastAxisFirst(1, 2));
        Plan<?> first = planOf(op);
        for (int length = 1; length <= 200; length++) {
            Ops.concat(Collections.nCopies(100, row.slice(0, 0, length)), 0).close();
        }
        assertNotSame(first, planOf(op));
    }

    /** In each group the inputs and the result's shape are the same, and only an argument differs. */
    @Test
    void everyArgumentTellsCallsApart() {
        Tensor x = ints(1, 2, 3);
        Map<String, Supplier<Tensor>> calls = new LinkedHashMap<>();
        calls.put("[0, 1, 2, 3]", () -> Ops.pad(x, Padding.lastAxisFirst(1, 0)));
        calls.put("[1, 2, 3, 0]", () -> Ops.pad(x, Padding.lastAxisFirst(0, 1)));
        calls.put("[2, 3, 0, 0]", () -> Ops.pad(x, Padding.lastAxisFirst(-1, 2)));
        calls.put("[1, 2, 3, 7]", () -> Ops.pad(x, Padding.lastAxisFirst(0, 1), Scalar.of(7)));
        calls.put("[1, 2, 3, 3]", () -> Ops.pad(x, Padding.lastAxisFirst(0, 1).withMode(Padding.Mode.EDGE)));
        calls.put("[1, 2, 3, 1]", () -> Ops.pad(x, Padding.lastAxisFirst(0, 1).withMode(Padding.Mode.WRAP)));

        calls.put("[4, 4]", () -> Tensor.full(device, DType.INT32, Scalar.of(4), 2));
        calls.put("[5, 5]", () -> Tensor.full(device, DType.INT32, Scalar.of(5), 2));

        List<Tensor> pairs = List.of(ints(1, 2), ints(3, 4));
        calls.put("[1, 2, 3, 4]", () -> Ops.stack(pairs, 0));
        calls.put("[1, 3, 2, 4]", () -> Ops.stack(pairs, 1));

        Collation five = Collation.toLength(5);
        Function<Collation, Supplier<Tensor>> collated =
                how -> () -> Ops.collate(List.of(x), how).values();
        calls.put("[1, 2, 3, 0, 0]", collated.apply(five));
        calls.put("[0, 0, 1, 2, 3]", collated.apply(five.padOn(Collation.Side.LEFT)));
        calls.put("[1, 2, 3, 9, 9]", collated.apply(five.withValue(Scalar.of(9))));
        calls.put("[1, 2]", collated.apply(Collation.toLength(2).truncateOn(Collation.Side.RIGHT)));
        calls.put("[2, 3]", collated.apply(Collation.toLength(2).truncateOn(Collation.Side.LEFT)));

        for (int round = 0; round < 2; round++) {
            calls.forEach((expected, call) ->
                    assertEquals(expected, Arrays.toString(call.get().toIntArray())));
        }
    }

    @Test
    void newConstantsReuseThePlanAndGiveTheirOwnValues() {
        Tensor bytes = Tensor.full(device, DType.UINT8, Scalar.of(10), 5000, 2);
        Plan<?> first = null;
        for (int i = 0; i < 40; i++) {
            double[] mean = {i, -i};
            Scalar fill = Scalar.of(i + 0.5);
            Tensor out = zeros(DType.FLOAT32, 5001, 2);
            Tensor scaled = bytes.as(DType.FLOAT32).normalized(1, mean, new double[] {1, 2});
            Plan<?> plan = planOf(() -> Ops.pad(scaled, Padding.lastAxisFirst(0, 0, 0, 1), fill, out));
            first = first == null ? plan : first;
            assertSame(first, plan);
            assertArrayEquals(
                    new float[] {10 - i, (10 + i) / 2f, i + 0.5f, i + 0.5f},
                    out.slice(0, 4999, 5001).toFloatArray());
        }
    }

    /** Equal scales share their constants in a plan, which must then not serve scales that differ. */
    @Test
    void scalesThatWereEqualMayDifferLater() {
        Tensor ones = Tensor.full(device, DType.FLOAT32, Scalar.of(1), 1);
        for (float[] factors : new float[][] {{2, 2, 2}, {2, 3, 2}, {2, 2, 3}, {4, 5, 5}, {4, 5, 6}, {7, 7, 7}}) {
            List<Tensor> inputs =
                    List.of(ones.scaled(factors[0], 0), ones.scaled(factors[1], 0), ones.scaled(factors[2], 0));
            assertArrayEquals(factors, Ops.concat(inputs, 0).toFloatArray());
        }
    }

    @Test
    void aProgramTakesTheConstantsOfEachRun() {
        Graph graph = new Graph();
        Node input = graph.input(DType.FLOAT32, 2);
        Node doubled = graph.scaled(input, 2, 0);
        try (Program program = graph.compile(device, List.of(doubled, graph.concat(List.of(doubled, input), 0)))) {
            Tensor ones = Tensor.full(device, DType.FLOAT32, Scalar.of(1), 2);
            List<Tensor> outputs = List.of(zeros(DType.FLOAT32, 2), zeros(DType.FLOAT32, 4));
            for (float factor : new float[] {2, 2, 2, 3, 3, 3, 2, 5}) {
                program.run(List.of(ones.scaled(factor, 0)), outputs);
                assertArrayEquals(
                        new float[] {2 * factor, 2 * factor, factor, factor},
                        outputs.get(1).toFloatArray());
            }
        }
    }

    @Test
    void aResizesTablesCountTowardsTheLimit() {
        Tensor line = zeros(DType.UINT8, 1, 100_000);
        Runnable op = () -> line.slice(1, 0, 9)
                .resized(Resize.to(1, 4), Resize.Filter.PILLOW_BICUBIC)
                .copy();
        Plan<?> first = planOf(op);
        for (int width = 3000; width < 3006; width++) {
            line.resized(Resize.to(1, width), Resize.Filter.PILLOW_BICUBIC)
                    .copy()
                    .close();
        }
        assertNotSame(first, planOf(op));
        assertSame(planOf(op), planOf(op));
    }
}
