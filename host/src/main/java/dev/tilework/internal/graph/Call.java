package dev.tilework.internal.graph;

import dev.tilework.Tensor;
import dev.tilework.internal.bridge.Internals;
import dev.tilework.internal.layout.Spec;
import dev.tilework.internal.move.View;
import dev.tilework.internal.op.Elementwise;
import dev.tilework.internal.runtime.Handle;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.List;
import java.util.function.UnaryOperator;

/**
 * One op in a graph, or an input. Nodes are numbered in the order in which they were added.
 *
 * @param body the eager call, or null for an input
 * @param first the number of its first result
 * @param results their specs, which may be open
 */
public record Call(
        String name, int[] inputs, UnaryOperator<List<Tensor>> body, int first, List<Spec> results, Effect effect) {
    /** What the eager call does. If it does several of these, the last counts. */
    public enum Effect {
        /** It gives views that only rearrange the elements. */
        VIEW,
        /** It gives a converted view. */
        CONVERT,
        /** It copies elements, and so can be fused with the ops before it. */
        MOVE,
        /** It resizes, looks up, reduces or multiplies. That cannot be fused with an earlier op, but it reads through views. */
        COMPUTE,
        /** Its work depends on its inputs' values. */
        UNKNOWN
    }

    public static Call input(Spec spec, int number) {
        return new Call("input", new int[0], null, number, List.of(spec), Effect.VIEW);
    }

    /** Makes the eager call on tensors that only have specs. It throws that call's errors, and finds its results' specs. */
    public static Call of(String name, int[] inputs, List<Spec> specs, UnaryOperator<List<Tensor>> body, int first) {
        Tracer tracer = new Tracer();
        List<Tensor> operands = new ArrayList<>(specs.size());
        specs.forEach(spec -> operands.add(tracer.tensor(View.dense(spec))));
        List<Spec> results = new ArrayList<>(1);
        for (Tensor result : body.apply(operands)) {
            View view = Tracer.viewOf(result);
            tracer.note(view.isDerived() ? Effect.COMPUTE : view.steps().isEmpty() ? Effect.VIEW : Effect.CONVERT);
            results.add(view.spec());
        }
        return new Call(name, inputs, body, first, results, tracer.effect);
    }

    /** Takes a tensor in FRACTAL_NZ through the steps that a conversion gives a plain one. */
    public static Tensor inBlocks(String op, Tensor input, UnaryOperator<Tensor> conversion) {
        Handle handle = Tracer.handleOf(input);
        Spec spec = handle.spec();
        Tensor standIn = new Tracer().tensor(View.dense(new Spec(spec.type(), spec.shape(), 0)));
        View plain = Tracer.viewOf(conversion.apply(standIn));
        Spec result = Spec.ofResult(op, plain.spec().type(), plain.spec().shape(), spec.c0());
        Elementwise steps = new Elementwise(op, plain.steps(), plain.entryAxis(), result);
        return Internals.access().tensor(input.device(), handle.engine().run(steps, handle)[0]);
    }

    /** The name of one of its nodes, such as {@code concat#4}. */
    public String label(int node) {
        return name + "#" + node;
    }

    /** One past the number of its last result. */
    int end() {
        return first + results.size();
    }

    /** Names the node in any error of the action. */
    void naming(Runnable action) {
        try {
            action.run();
        } catch (IllegalArgumentException e) {
            throw new IllegalArgumentException(
                    label(first) + ": " + e.getMessage().replaceFirst("^\\w+: ", ""), e);
        }
    }

    List<Tensor> operandsIn(Tensor[] nodes) {
        Tensor[] operands = new Tensor[inputs.length];
        Arrays.setAll(operands, i -> nodes[inputs[i]]);
        return Arrays.asList(operands);
    }

    boolean givesViews() {
        return effect == Effect.VIEW || effect == Effect.CONVERT;
    }

    boolean hasResultIn(BitSet nodes) {
        return results.size() == 1 ? nodes.get(first) : !nodes.get(first, end()).isEmpty();
    }
}
