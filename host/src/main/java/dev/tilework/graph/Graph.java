package dev.tilework.graph;

import dev.tilework.Collation;
import dev.tilework.DType;
import dev.tilework.Device;
import dev.tilework.Ops;
import dev.tilework.Padding;
import dev.tilework.Scalar;
import dev.tilework.Tensor;
import dev.tilework.TensorLayout;
import dev.tilework.internal.bridge.Internals;
import dev.tilework.internal.layout.Arguments;
import dev.tilework.internal.layout.Spec;
import dev.tilework.internal.move.Move;
import dev.tilework.internal.number.Constant;
import dev.tilework.internal.number.ElementType;
import dev.tilework.internal.op.Collate;
import dev.tilework.internal.op.CollateOptions;
import dev.tilework.internal.op.Elementwise;
import dev.tilework.internal.op.Flatten;
import dev.tilework.internal.op.Join;
import dev.tilework.internal.op.Operation;
import dev.tilework.internal.op.Pad;
import dev.tilework.internal.op.Relayout;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;

/**
 * Records ops on nodes, with the rules and errors of {@link Ops}, and compiles them into a {@link Program}. Build a graph on
 * one thread. It may be compiled many times, and extended in between.
 */
public final class Graph {
    /** Whether producers may write straight into the concat, stack or pad that they feed. */
    public enum Placement {
        /** Wherever that is cheaper than a copy. This is the default. */
        IN_PLACE,
        /** Never: every op runs as it would through {@link Ops}. */
        SEPARATE
    }

    private final List<Node> inputs = new ArrayList<>();
    private final List<Call> calls = new ArrayList<>();
    private int nodes;

    /** An empty graph. */
    public Graph() {}

    /** A tensor that each run is given. Runs take their tensors in the order of these calls. */
    public Node input(DType dtype, long... shape) {
        return input(dtype, TensorLayout.PLAIN, shape);
    }

    /** An input in a given layout. */
    public Node input(DType dtype, TensorLayout layout, long... shape) {
        ElementType type = Internals.access().type(Arguments.given("input", "the dtype", dtype));
        int c0 = Arguments.given("input", "the layout", layout).c0();
        Spec spec = Spec.checked(
                "input", type, Arguments.given("input", "the shape", shape).clone(), c0);
        inputs.add(new Node(this, nodes++, spec, null));
        return inputs.getLast();
    }

    /** As {@link Ops#concat}. */
    public Node concat(List<Node> parts, int axis) {
        return add(new Join(false, specs("concat", "input", parts), axis), parts)
                .getFirst();
    }

    /** As {@link Ops#stack}. */
    public Node stack(List<Node> parts, int axis) {
        return add(new Join(true, specs("stack", "input", parts), axis), parts).getFirst();
    }

    /** As {@link Ops#pad}. */
    public Node pad(Node input, Padding padding) {
        return padWith(input, padding, null);
    }

    /** As {@link Ops#pad}, with a value. */
    public Node pad(Node input, Padding padding, Scalar value) {
        return padWith(input, padding, Internals.access().constant(Arguments.given("pad", "the value", value)));
    }

    private Node padWith(Node input, Padding padding, Constant value) {
        return add(
                new Pad(
                        spec("pad", input),
                        Internals.access().amounts(Arguments.given("pad", "the padding", padding)),
                        value),
                input);
    }

    /** Flatten at axis 1. */
    public Node flatten(Node input) {
        return flatten(input, 1);
    }

    /** As {@link Ops#flatten}. */
    public Node flatten(Node input, int axis) {
        return add(new Flatten(spec("flatten", input), axis), input);
    }

    /** As {@link Ops#ndtri}. */
    public Node ndtri(Node input) {
        return add(Elementwise.ndtri(spec("ndtri", input)), input);
    }

    /** As {@link Ops#cast}. */
    public Node cast(Node input, DType dtype) {
        return add(
                Elementwise.cast(
                        spec("cast", input), Internals.access().type(Arguments.given("cast", "the dtype", dtype))),
                input);
    }

    /** As {@link Tensor#toLayout}. */
    public Node toLayout(Node input, TensorLayout layout) {
        Spec spec = spec("toLayout", input);
        int c0 = Arguments.given("toLayout", "the layout", layout).c0();
        return c0 == spec.c0() ? input : add(new Relayout(spec, c0), input);
    }

    /** As {@link Ops#collate}. Returns two nodes: the values, then the mask. */
    public List<Node> collate(List<Node> items, Collation collation) {
        CollateOptions options = Internals.access().options(Arguments.given("collate", "the collation", collation));
        return add(new Collate(true, specs("collate", "input", items), options), items);
    }

    /** Plans everything that the outputs need, and allocates the program's workspace. */
    public Program compile(Device device, List<Node> outputs) {
        return compile(device, outputs, Placement.IN_PLACE);
    }

    /** Compiles with or without the pass that places producers. The results are the same. */
    public Program compile(Device device, List<Node> outputs, Placement placement) {
        Arguments.given("compile", "the device", device);
        Arguments.given("compile", "the placement", placement);
        if (specs("compile", "output", outputs).length == 0) {
            throw new IllegalArgumentException("compile: there are no outputs; give at least one");
        }
        // Each output is memory of its own, so an input or a repeated node is copied.
        List<Call> all = new ArrayList<>(calls);
        Set<Node> distinct = new LinkedHashSet<>();
        for (Node output : outputs) {
            if (output.call == null || !distinct.add(output)) {
                all.add(new Call(
                        this,
                        Elementwise.copy("copy", output.spec),
                        List.of(output),
                        nodes + all.size() - calls.size()));
                distinct.add(all.getLast().results.getFirst());
            }
        }
        Set<Node> needed = new HashSet<>(distinct);
        List<Call> live = new ArrayList<>();
        for (Call call : all.reversed()) {
            if (call.results.stream().anyMatch(needed::contains)) {
                needed.addAll(call.inputs);
                live.add(call);
            }
        }
        return new Program(
                device,
                new Dataflow(
                        List.copyOf(inputs), live.reversed(), List.copyOf(distinct), placement == Placement.IN_PLACE));
    }

    private Node add(Operation operation, Node input) {
        return add(operation, List.of(input)).getFirst();
    }

    private List<Node> add(Operation operation, List<Node> operands) {
        Call call = new Call(this, operation, List.copyOf(operands), nodes);
        if (operands.getFirst().spec.type().bits() < 8
                || operation.results().getFirst().type().bits() < 8) {
            // Only folding shows whether a byte would be split.
            Move _ = call.foldFor(null, null);
        }
        nodes += call.results.size();
        calls.add(call);
        return List.copyOf(call.results);
    }

    private Spec spec(String op, Node input) {
        return specs(op, "input", Collections.singletonList(input))[0];
    }

    private Spec[] specs(String op, String role, List<Node> list) {
        Node[] given = Arguments.each(op, role, list, new Node[0]);
        Spec[] specs = new Spec[given.length];
        for (int i = 0; i < given.length; i++) {
            if (given[i].graph != this) {
                throw new IllegalArgumentException(
                        op + ": " + role + " " + i + ", " + given[i] + ", is a node of another graph");
            }
            specs[i] = given[i].spec;
        }
        return specs;
    }
}
