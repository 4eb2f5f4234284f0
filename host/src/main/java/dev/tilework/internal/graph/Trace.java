package dev.tilework.internal.graph;

import dev.tilework.Tensor;
import dev.tilework.internal.layout.Layout;
import dev.tilework.internal.layout.Spec;
import dev.tilework.internal.move.Move;
import dev.tilework.internal.move.Region;
import dev.tilework.internal.move.RunArguments;
import dev.tilework.internal.move.Source;
import dev.tilework.internal.move.View;
import dev.tilework.internal.move.Work;
import dev.tilework.internal.op.Operation;
import java.util.ArrayList;
import java.util.List;

/**
 * The ops that a dataflow's eager calls make for one set of shapes and strides. Each output is written by a copy at the end.
 *
 * @param operands by number: each value, and each place in one that a lookup, a resize or other work starts from
 * @param works by the same numbers, the part of its op's work that makes each value
 * @param nodes the tensor of each node, and {@code values} its value, or null where it is left a view
 * @param tensors the run's inputs, and then its outputs
 */
record Trace(
        List<RecordedOp> ops,
        List<Operand> operands,
        List<Work> works,
        Tensor[] nodes,
        Value[] values,
        List<Value> tensors) {
    /** A byte of a value. */
    record Operand(Value value, long offset) {}

    /** A recorded op, with the trace's number for each of its operands and the byte at which it starts there. */
    record RecordedOp(Operation operation, View[] views, int[] numbers, long[] offsets, List<Value> results) {
        /** The work for each result, if the operands lie so. Its constants are fixed, and a move's regions have the trace's numbers. */
        List<Work> work(View[] lying) {
            Work work = operation.work(lying, new int[numbers.length], RunArguments.NONE);
            if (!(work instanceof Move move)) {
                return List.of(work);
            }
            List<Work> parts = new ArrayList<>(results.size());
            results.forEach(_ -> parts.add(new Move(new ArrayList<>(), move.phases(), move.origin())));
            for (Region region : move.regions()) {
                Source source = region.source().renumbered(own -> numbers[own]);
                long skipped = region.isFill() ? 0 : offsets[region.operand()];
                ((Move) parts.get(region.target() - firstResult()))
                        .regions()
                        .add(region.between(source, skipped, numbers[region.target()], 0));
            }
            return parts;
        }

        int firstResult() {
            return views.length - results.size();
        }
    }

    Spec spec(int node) {
        return Tracer.viewOf(nodes[node]).spec();
    }

    Value value(int operand) {
        return operands.get(operand).value;
    }

    /** The op's work for one of its results, if that lies in this layout. */
    Work work(RecordedOp op, Value result, Layout place) {
        if (place.isDense() || result.call() == null) {
            return works.get(result.number());
        }
        View[] lying = op.views.clone();
        lying[op.firstResult() + op.results.indexOf(result)] =
                new View(result.view().spec(), place);
        return op.work(lying).get(op.results.indexOf(result));
    }

    /** Whether a value is made by strided regions and fills alone, which are all that can be fused. */
    boolean isStrided(Value value) {
        return works.get(value.number()) instanceof Move move && move.isStrided();
    }

    /** Those of such a value. */
    List<Region> regions(Value value) {
        return ((Move) works.get(value.number())).regions();
    }

    /** Whether a value only rearranges the elements of another. */
    boolean isView(Value value) {
        return value.call().effect() == Call.Effect.VIEW && isStrided(value);
    }

    /** The bits of an element that a region writes. */
    int bits(Region region) {
        return value(region.target()).bits();
    }

    /** The elements that strided regions or fills write. */
    double elements(List<Region> regions) {
        double sum = 0;
        for (Region region : regions) {
            sum += (double) region.inElements(region.size(), bits(region));
        }
        return sum;
    }
}
