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
import dev.tilework.internal.layout.Layout;
import dev.tilework.internal.layout.Spec;
import dev.tilework.internal.number.Constant;
import dev.tilework.internal.number.ElementType;
import dev.tilework.internal.op.Collate;
import dev.tilework.internal.op.CollateOptions;
import dev.tilework.internal.op.Join;
import dev.tilework.internal.op.Mapping;
import dev.tilework.internal.op.Pad;
import dev.tilework.internal.op.PadAmounts;
import dev.tilework.internal.op.Rearrange;
import dev.tilework.internal.op.Relayout;
import dev.tilework.internal.op.Reshape;
import dev.tilework.internal.op.Transform;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.function.Function;
import java.util.function.UnaryOperator;

/**
 * Records ops on nodes, with the rules and errors of {@link Ops}, and compiles them into a {@link Program}. Build a graph on
 * one thread. It may be compiled many times, and extended in between.
 */
public final class Graph {
    /** Whether ops are fused, and whether producers may write straight into the concat, stack or pad that they feed. */
    public enum Placement {
        /** Wherever that is cheaper. This is the default. */
        IN_PLACE,
        /** Never: every op and conversion stores its result. Slices, permutes, flips and reshapes are still views. */
        SEPARATE
    }

    private final List<Node> inputs = new ArrayList<>();
    private final List<Call> calls = new ArrayList<>();
    private int nodes;

    /** An empty graph. */
    public Graph() {}

    /** A tensor that each run is given. Runs take their tensors in the order of these calls. A dim of -1 is open: each run takes it from its tensor. */
    public Node input(DType dtype, long... shape) {
        return input(dtype, TensorLayout.PLAIN, shape);
    }

    /** An input in a given layout. */
    public Node input(DType dtype, TensorLayout layout, long... shape) {
        ElementType type = Internals.access().type(Arguments.given("input", "the dtype", dtype));
        int c0 = Arguments.given("input", "the layout", layout).c0();
        Spec spec = OpenDims.input(
                new Spec(type, Arguments.given("input", "the shape", shape).clone(), c0));
        inputs.add(new Node(this, nodes++, spec, null));
        return inputs.getLast();
    }

    /** As {@link Ops#concat}. */
    public Node concat(List<Node> parts, int axis) {
        return add(owned("concat", "input", parts), specs -> new Join(false, specs, axis), OpenDims.concat(axis))
                .getFirst();
    }

    /** As {@link Ops#stack}. */
    public Node stack(List<Node> parts, int axis) {
        return add(owned("stack", "input", parts), specs -> new Join(true, specs, axis), OpenDims.stack(axis))
                .getFirst();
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
        PadAmounts amounts = Internals.access().amounts(Arguments.given("pad", "the padding", padding));
        return add("pad", input, spec -> new Pad(spec, amounts, value), OpenDims.pad(amounts.pairs()));
    }

    /** Flatten at axis 1. */
    public Node flatten(Node input) {
        return flatten(input, 1);
    }

    /** As {@link Ops#flatten}. */
    public Node flatten(Node input, int axis) {
        return add("flatten", input, spec -> Reshape.flatten(spec, axis), OpenDims.flatten(axis));
    }

    /** As {@link Tensor#reshape}. If the input has an open dim, a dim of -1 stays open. */
    public Node reshape(Node input, long... shape) {
        long[] own = Arguments.given("reshape", "the shape", shape).clone();
        return add("reshape", input, spec -> Reshape.to(spec, own), OpenDims.reshape(own));
    }

    /** As {@link Tensor#slice(int, long, long)}. */
    public Node slice(Node input, int axis, long from, long to) {
        return slice(input, axis, from, to, 1);
    }

    /** As {@link Tensor#slice(int, long, long, long)}. */
    public Node slice(Node input, int axis, long from, long to, long step) {
        return rearrange("slice", input, layout -> layout.slice(axis, from, to, step), OpenDims.slice(axis, from, to));
    }

    /** As {@link Tensor#flip}. */
    public Node flip(Node input, int axis) {
        return rearrange("flip", input, layout -> layout.flip(axis), OpenDims.SAME);
    }

    /** As {@link Tensor#permute}. */
    public Node permute(Node input, int... axes) {
        int[] order = Arguments.given("permute", "axes", axes).clone();
        return rearrange("permute", input, layout -> layout.permute(order), OpenDims.permute(order));
    }

    private Node rearrange(String op, Node input, UnaryOperator<Layout> change, OpenDims open) {
        return add(op, input, spec -> Rearrange.of(op, spec, change), open);
    }

    /** As {@link Ops#ndtri}. Like casts and scales, it also takes FRACTAL_NZ here, and leaves its padding zero. */
    public Node ndtri(Node input) {
        return add("ndtri", input, Mapping::ndtri, OpenDims.SAME);
    }

    /** As {@link Ops#cast}. */
    public Node cast(Node input, DType dtype) {
        ElementType type = Internals.access().type(Arguments.given("cast", "the dtype", dtype));
        return add("cast", input, spec -> Mapping.cast(spec, type), OpenDims.SAME);
    }

    /** As {@link Tensor#scaled(double, double)}. */
    public Node scaled(Node input, double scale, double shift) {
        return add("scaled", input, spec -> Mapping.scaled(spec, scale, shift), OpenDims.SAME);
    }

    /** As {@link Tensor#scaled(int, double[], double[])}. */
    public Node scaled(Node input, int axis, double[] scale, double[] shift) {
        double[] scales = Arguments.given("scaled", "scale", scale).clone();
        double[] shifts = Arguments.given("scaled", "shift", shift).clone();
        return add(
                "scaled",
                input,
                spec -> Mapping.scaled(spec, axis, scales, shifts),
                OpenDims.entries(axis, scales.length));
    }

    /** As {@link Tensor#normalized}. */
    public Node normalized(Node input, int axis, double[] mean, double[] std) {
        double[] means = Arguments.given("normalized", "mean", mean).clone();
        double[] stds = Arguments.given("normalized", "std", std).clone();
        return add(
                "normalized",
                input,
                spec -> Mapping.normalized(spec, axis, means, stds),
                OpenDims.entries(axis, means.length));
    }

    /** As {@link Tensor#toLayout}. */
    public Node toLayout(Node input, TensorLayout layout) {
        int own = owned("toLayout", "input", Collections.singletonList(input))
                .getFirst()
                .spec
                .c0();
        int c0 = Arguments.given("toLayout", "the layout", layout).c0();
        return c0 == own ? input : add("toLayout", input, spec -> new Relayout(spec, c0), OpenDims.SAME);
    }

    /** As {@link Ops#collate}. Returns two nodes: the values, then the mask. */
    public List<Node> collate(List<Node> items, Collation collation) {
        CollateOptions options = Internals.access().options(Arguments.given("collate", "the collation", collation));
        return add(
                owned("collate", "input", items),
                specs -> new Collate(true, specs, options),
                OpenDims.collate(options));
    }

    /** Plans everything that the outputs need, and allocates the program's workspace. With open dims, the runs do that. */
    public Program compile(Device device, List<Node> outputs) {
        return compile(device, outputs, Placement.IN_PLACE);
    }

    /** Compiles with or without fusion and placement. The results are the same. */
    public Program compile(Device device, List<Node> outputs, Placement placement) {
        Arguments.given("compile", "the device", device);
        Arguments.given("compile", "the placement", placement);
        List<Node> wanted = owned("compile", "output", outputs);
        if (wanted.isEmpty()) {
            throw new IllegalArgumentException("compile: there are no outputs; give at least one");
        }
        FusionCost costs = device.isCuda() ? FusionCost.GPU : FusionCost.CPU;
        return new Program(
                device, Dataflow.neededFor(wanted, inputs, calls, nodes, placement == Placement.IN_PLACE, costs));
    }

    private Node add(String op, Node input, Function<Spec, Transform> rule, OpenDims open) {
        return add(owned(op, "input", Collections.singletonList(input)), specs -> rule.apply(specs[0]), open)
                .getFirst();
    }

    private List<Node> add(List<Node> operands, Function<Spec[], Transform> rule, OpenDims open) {
        Call call = new Call(operands, rule, open, nodes);
        nodes += call.results.size();
        calls.add(call);
        return List.copyOf(call.results);
    }

    private List<Node> owned(String op, String role, List<Node> list) {
        Node[] given = Arguments.each(op, role, list, new Node[0]);

        for (int i = 0; i < given.length; i++) {
            if (given[i].graph != this) {
                throw new IllegalArgumentException(
                        op + ": " + role + " " + i + ", " + given[i] + ", is a node of another graph");
            }
        }
        return List.of(given);
    }
}
