package dev.tilework.conformance;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertNotSame;
import static org.junit.jupiter.api.Assertions.assertSame;

import dev.tilework.Collation;
import dev.tilework.DType;
import dev.tilework.Ops;
import dev.tilework.Padding;
import dev.tilework.Scalar;
import dev.tilework.Tensor;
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
}
