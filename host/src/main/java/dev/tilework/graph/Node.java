package dev.tilework.graph;

import dev.tilework.DType;
import dev.tilework.TensorLayout;
import dev.tilework.internal.layout.Spec;

/** A value in a {@link Graph}: a shape and a dtype, with no data. */
public final class Node {
    final Graph graph;
    final int id;
    final Spec spec;

    /** Null for an input of the graph. */
    final Call call;

    private final DType dtype;
    private final String name;

    Node(Graph graph, int id, Spec spec, Call call) {
        this.graph = graph;
        this.id = id;
        this.spec = spec;
        this.call = call;
        name = (call == null ? "input" : call.name) + "#" + id;
        dtype = DType.named(spec.type().name());
    }

    /** The length of each axis, or -1 where that depends on the tensors of a run. */
    public long[] shape() {
        return spec.shape().clone();
    }

    /** The type of the elements. */
    public DType dtype() {
        return dtype;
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
