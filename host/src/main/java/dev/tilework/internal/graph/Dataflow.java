package dev.tilework.internal.graph;

import dev.tilework.Tensor;
import dev.tilework.internal.layout.Spec;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;
import java.util.stream.IntStream;

/**
 * What a program computes: the graph's inputs, and the calls that its outputs need, in order.
 *
 * @param makers the call of each node, by its number
 * @param needed the nodes that an output depends on
 * @param copied the views that get a value of their own, so that fusion can choose whether to store them
 * @param fuses whether ops are fused and placed
 */
public record Dataflow(
        List<Call> inputs,
        List<Call> calls,
        int[] outputs,
        List<Call> makers,
        BitSet needed,
        BitSet copied,
        boolean fuses) {
    public static Dataflow of(List<Call> makers, int[] outputs, boolean fuses) {
        BitSet needed = new BitSet();
        BitSet copied = new BitSet();
        // Fusion cannot enter a resize, a lookup or a reduction, so the views before one are left to work as they do in
        // eager calls.
        BitSet readThrough = new BitSet();
        IntStream.of(outputs).forEach(needed::set);
        List<Call> live = new ArrayList<>();
        for (int node = makers.size() - 1; node >= 0; node = makers.get(node).first() - 1) {
            Call call = makers.get(node);
            if (call.body() != null && call.hasResultIn(needed)) {
                live.add(call);
                boolean through =
                        call.effect() == Call.Effect.COMPUTE || (call.givesViews() && call.hasResultIn(readThrough));
                if (call.effect() == Call.Effect.CONVERT) {
                    copied.set(call.first());
                }
                for (int input : call.inputs()) {
                    needed.set(input);
                    if (fuses && through) {
                        readThrough.set(input);
                    }
                    // Of several rearranging views in a row, only the last could be worth storing.
                    if (call.effect() != Call.Effect.VIEW) {
                        copied.set(input);
                    }
                }
            }
        }
        copied.andNot(readThrough);
        List<Call> inputs = makers.stream().filter(call -> call.body() == null).toList();
        return new Dataflow(inputs, List.copyOf(live.reversed()), outputs, List.copyOf(makers), needed, copied, fuses);
    }

    /** Whether a run can be planned from the shapes and strides of its tensors. */
    public boolean canBePlanned() {
        return calls.stream().noneMatch(call -> call.effect() == Call.Effect.UNKNOWN);
    }

    /** An array for the tensor of each node, with those of the inputs filled in once they have been checked. */
    Tensor[] startingWith(List<Tensor> given) {
        Tensor[] tensors = new Tensor[makers.size()];
        for (int i = 0; i < inputs.size(); i++) {
            Call input = inputs.get(i);
            Spec spec = Tracer.viewOf(given.get(i)).spec();
            if (!input.results().getFirst().admits(spec)) {
                throw new IllegalArgumentException("run: input " + i + " is " + spec + ", but the graph takes "
                        + input.results().getFirst() + " for " + input.label(input.first()));
            }
            tensors[input.first()] = given.get(i);
        }
        return tensors;
    }

    /** Makes the eager calls one by one, in the caller's scope. The results may be views. */
    List<Tensor> evaluate(List<Tensor> given) {
        Tensor[] tensors = startingWith(given);
        for (Call call : calls) {
            call.naming(() -> System.arraycopy(
                    call.body().apply(call.operandsIn(tensors)).toArray(new Tensor[0]),
                    0,
                    tensors,
                    call.first(),
                    call.results().size()));
        }
        return IntStream.of(outputs).mapToObj(node -> tensors[node]).toList();
    }
}
