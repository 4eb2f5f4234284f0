package dev.tilework.graph;

import dev.tilework.internal.layout.Spec;
import dev.tilework.internal.move.Patch;
import dev.tilework.internal.move.View;
import dev.tilework.internal.op.Rearrange;
import dev.tilework.internal.op.Reshape;
import dev.tilework.internal.op.Transform;
import java.util.ArrayList;
import java.util.List;

/** A node while a run is planned: its shape in that run, what is asked of it, and what was decided. */
final class Value {
    final Node node;
    final Spec spec;
    final View dense;

    /** Null for an input. */
    final Transform op;

    final Value[] inputs;

    /** Where each part comes from. A reshape has none. */
    final List<Patch> patches;

    final List<Request> requests = new ArrayList<>(2);

    /** Of making one element, in {@link FusionCost}'s units. */
    double cost;

    /** Whether something reads it in a way that only row-major order allows. */
    boolean mustBeDense;

    /** Null while it is fused. */
    Location location;

    /** What writes the location; null for a tensor that the run is given. */
    Job job;

    /** Why it is stored, if it is. */
    Reason stored;

    /** Why it was not placed, if a consumer had a place for it. */
    Reason unplaced;

    /** The jobs that it was fused into; kept only for an explanation. */
    List<Job> fusedInto = List.of();

    /** Whether fusing makes some of its elements more than once; likewise. */
    boolean recomputed;

    Value(Node node, View dense, Transform op, Value[] inputs, List<Patch> patches) {
        this.node = node;
        this.spec = dense.spec();
        this.dense = dense;
        this.op = op;
        this.inputs = inputs;
        this.patches = patches;
    }

    static Value given(Node node, Location location) {
        Value value = new Value(node, View.dense(location.view().spec()), null, new Value[0], List.of());
        value.location = location;
        return value;
    }

    void noteFusion(List<Job> jobs) {
        fusedInto = jobs.stream().distinct().toList();
        recomputed = demanded() > (double) size();
    }

    boolean isView() {
        return op instanceof Reshape || op instanceof Rearrange;
    }

    /** Stored elements. */
    long size() {
        return dense.layout().count();
    }

    /** Elements that are asked for, each as often as it is asked for. */
    double demanded() {
        double size = 0;
        for (Request request : requests) {
            size += (double) request.demand.size();
        }
        return size;
    }
}
