package dev.tilework.graph;

import dev.tilework.DType;
import dev.tilework.TensorLayout;
import dev.tilework.internal.graph.Call;
import dev.tilework.internal.layout.Spec;

/** A value in a {@link Graph}: a shape and a dtype, with no data. */
public final class Node {
    final Graph graph;
    final int id;
    final Spec spec;

    private final String name;

    Node(Graph graph, Call call, int id) {
        this.graph = graph;
        this.id = id;
        spec = call.results().get(id - call.first());
        name = call.label(id);
    }

    /** The length of each axis, or -1 where that depends on the tensors of a run. */
    public long[] shape() {
        return spec.shape().clone();
    }

    /** The type of the elements. */
    public DType dtype() {
        return DType.named(spec.type().name());
    }

    /** How the elements are arranged. */
    public TensorLayout layout() {
        return spec.c0() == 0 ? TensorLayout.PLAIN : TensorLayout.fractalNz(spec.c0());
    }

    /** The name that {@link Program#explain} uses, such as {@code concat#4}. */
    @Override
    public String toString() {
        return name;
    }
}
