package dev.tilework.graph;

import dev.tilework.internal.layout.Spec;
import dev.tilework.internal.move.MoveBuilder;
import dev.tilework.internal.move.View;
import dev.tilework.internal.op.Transform;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.function.Function;

/** One op in a graph, with the nodes that it reads and makes. */
final class Call {
    final String name;
    final List<Node> inputs;
    final List<Node> results = new ArrayList<>();
    private final Function<Spec[], Transform> rule;

    /** Null if an input has an open dim. */
    private final Transform fixed;

    /** Checks all that is known of the inputs. The results are numbered from {@code firstId}. */
    Call(List<Node> inputs, Function<Spec[], Transform> rule, OpenDims open, int firstId) {
        this.inputs = inputs;
        this.rule = rule;
        Spec[] specs = new Spec[inputs.size()];
        Arrays.setAll(specs, i -> inputs.get(i).spec);
        fixed = OpenDims.areIn(specs) ? null : checked(specs);
        OpenDims.Outcome outcome =
                fixed == null ? open.apply(specs, rule) : new OpenDims.Outcome(fixed.name(), fixed.results());
        name = outcome.name();
        for (Spec spec : outcome.results()) {
            results.add(new Node(inputs.getFirst().graph, firstId + results.size(), spec, this));
        }
    }

    /** The op for the inputs of one run. */
    Transform on(Spec[] specs) {
        return fixed == null ? checked(specs) : fixed;
    }

    private Transform checked(Spec[] specs) {
        Transform op = rule.apply(specs);
        if (specs[0].type().bits() < 8 || op.results().getFirst().type().bits() < 8) {
            // Only folding shows whether a byte would be split.
            op.fold(new MoveBuilder(op.name(), denseOperands(specs, op)));
        }
        return op;
    }

    static View[] denseOperands(Spec[] inputs, Transform op) {
        List<Spec> results = op.results();
        View[] views = new View[inputs.length + results.size()];
        for (int i = 0; i < views.length; i++) {
            views[i] = View.dense(i < inputs.length ? inputs[i] : results.get(i - inputs.length));
        }
        return views;
    }
}
