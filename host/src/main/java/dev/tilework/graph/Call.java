package dev.tilework.graph;

import dev.tilework.internal.layout.Layout;
import dev.tilework.internal.layout.Spec;
import dev.tilework.internal.move.Move;
import dev.tilework.internal.move.View;
import dev.tilework.internal.op.Operation;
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

    /** The op's move if its inputs were dense and aligned, and {@code result} lay as given. */
    Move foldFor(Node result, Layout layout) {
        View[] views = operands().stream()
                .map(node -> node == result ? new View(node.spec, layout) : View.dense(node.spec))
                .toArray(View[]::new);
        return operation.fold(views, new int[views.length]);
    }
}
