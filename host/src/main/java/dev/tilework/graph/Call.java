package dev.tilework.graph;

import dev.tilework.internal.layout.Layout;
import dev.tilework.internal.op.Operation;
import dev.tilework.internal.op.Spec;
import dev.tilework.internal.plan.Problem;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;

/** One op in a graph, with the nodes that it reads and makes. */
final class Call {
    final Operation operation;
    final List<Node> inputs;
    final List<Node> results = new ArrayList<>();

    /** The results are numbered from {@code firstId}. */
    Call(Graph graph, Operation operation, List<Node> inputs, int firstId) {
        this.operation = operation;
        this.inputs = inputs;
        for (Spec spec : operation.results()) {
            results.add(new Node(graph, firstId + results.size(), spec, this));
        }
    }

    List<Node> operands() {
        return Stream.concat(inputs.stream(), results.stream()).toList();
    }

    /** The op's problem if its inputs were dense and aligned, and {@code result} lay as given. */
    Problem foldFor(Node result, Layout layout) {
        Layout[] layouts = operands().stream()
                .map(node -> node == result ? layout : node.spec.denseLayout())
                .toArray(Layout[]::new);
        return operation.fold(layouts, new int[layouts.length]);
    }
}
