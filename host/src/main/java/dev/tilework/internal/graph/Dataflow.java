package dev.tilework.internal.graph;

import dev.tilework.Tensor;
import dev.tilework.internal.layout.Spec;
import dev.tilework.internal.runtime.Handle;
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
 * @param canBePlanned whether the shapes and strides of a run's tensors decide its work
 */
public record Dataflow(
        int[] inputs,
        List<Call> calls,
        int[] outputs,
        List<Call> makers,
        BitSet needed,
        BitSet copied,
        boolean fuses,
        boolean canBePlanned) {
    public static Dataflow of(List<Call> makers, int[] outputs, boolean fuses) {
        BitSet needed = new BitSet();
        BitSet copied = new BitSet();
        // Fusion cannot enter a resize, a lookup or a reduction, so the views before one stay views.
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
        boolean plans = live.stream().noneMatch(call -> call.effect() == Call.Effect.UNKNOWN);
        copied.andNot(readThrough);
        int[] inputs = makers.stream()
                .filter(call -> call.body() == null)
                .mapToInt(Call::first)
                .toArray();
        return new Dataflow(inputs, live.reversed(), outputs, List.copyOf(makers), needed, copied, fuses, plans);
    }

    String label(int node) {
        return makers.get(node).label(node);
    }

    Spec spec(int node) {
        return makers.get(node).results().get(node - makers.get(node).first());
    }

    /** An array for the tensor of each node, with those of the inputs filled in once they have been checked. */
    Tensor[] startingWith(List<Tensor> given) {
        Tensor[] tensors = new Tensor[makers.size()];
        for (int i = 0; i < inputs.length; i++) {
            Spec spec = Tracer.viewOf(given.get(i)).spec();
            if (!spec(inputs[i]).admits(spec)) {
                throw new IllegalArgumentException("run: input " + i + " is " + spec + ", but the graph takes "
                        + spec(inputs[i]) + " for " + label(inputs[i]));
            }
            tensors[inputs[i]] = given.get(i);
        }
        return tensors;
    }

    /** Makes the eager calls one by one, in the caller's scope. The results may be views. */
    Handle[] evaluate(List<Tensor> given) {
        Tensor[] tensors = startingWith(given);
        for (Call call : calls) {
            call.naming(() -> {
                int node = call.first();
                for (Tensor result : call.body().apply(call.operandsIn(tensors))) {
                    tensors[node++] = result;
                }
            });
        }
        return IntStream.of(outputs)
                .mapToObj(node -> Tracer.handleOf(tensors[node]))
                .toArray(Handle[]::new);
    }
}
