package dev.tilework.graph;

import dev.tilework.Batch;
import dev.tilework.Collation;
import dev.tilework.DType;
import dev.tilework.Device;
import dev.tilework.Ops;
import dev.tilework.Padding;
import dev.tilework.Pooling;
import dev.tilework.Resize;
import dev.tilework.Scalar;
import dev.tilework.Tensor;
import dev.tilework.TensorLayout;
import dev.tilework.Yuv;
import dev.tilework.internal.bridge.Internals;
import dev.tilework.internal.graph.Call;
import dev.tilework.internal.graph.Dataflow;
import dev.tilework.internal.layout.Arguments;
import dev.tilework.internal.layout.Shapes;
import dev.tilework.internal.layout.Spec;
import dev.tilework.internal.number.ElementType;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.function.Function;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;

/**
 * Records ops on nodes, with the rules and errors of {@link Ops} and {@link Tensor}, and compiles them into a {@link Program}. Build a graph on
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

    /** The call of each node, by its number. */
    private final List<Call> makers = new ArrayList<>();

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
        Spec spec = Spec.ofResult(
                "input", type, Arguments.given("input", "the shape", shape).clone(), c0);
        return nodesOf(Call.input(spec, makers.size())).getFirst();
    }

    /** As {@link Ops#concat}. */
    public Node concat(List<Node> parts, int axis) {
        return add("concat", parts, all -> Ops.concat(all, axis));
    }

    /** As {@link Ops#stack}. */
    public Node stack(List<Node> parts, int axis) {
        return add("stack", parts, all -> Ops.stack(all, axis));
    }

    /** As {@link Ops#pad(Tensor, Padding)}. */
    public Node pad(Node input, Padding padding) {
        return unary("pad", input, x -> Ops.pad(x, padding));
    }

    /** As {@link Ops#pad(Tensor, Padding, Scalar)}. */
    public Node pad(Node input, Padding padding, Scalar value) {
        return unary("pad", input, x -> Ops.pad(x, padding, value));
    }

    /** As {@link Ops#padAndStack}. */
    public Node padAndStack(List<Node> items, Collation collation) {
        return add("padAndStack", items, all -> Ops.padAndStack(all, collation));
    }

    /** As {@link Ops#collate(List, Collation)}. Returns two nodes: the values, then the mask. */
    public List<Node> collate(List<Node> items, Collation collation) {
        return addAll("collate", items, all -> both(Ops.collate(all, collation)));
    }

    /**
     * As {@link Ops#collate(Tensor, Tensor, Collation)}, with the same two nodes. Give it a fixed length if you can: otherwise the offsets
     * decide the shapes, and the program makes its eager calls one by one.
     */
    public List<Node> collate(Node values, Node offsets, Collation collation) {
        List<Node> inputs = Arrays.asList(values, offsets);
        return addAll("collate", inputs, all -> both(Ops.collate(all.get(0), all.get(1), collation)));
    }

    private static List<Tensor> both(Batch batch) {
        return List.of(batch.values(), batch.mask());
    }

    /** As {@link Batch#positionIds}. */
    public Node positionIds(Node mask) {
        return unary("positionIds", mask, x -> new Batch(x, x).positionIds());
    }

    /** Flatten at axis 1. */
    public Node flatten(Node input) {
        return flatten(input, 1);
    }

    /** As {@link Ops#flatten(Tensor, int)}. */
    public Node flatten(Node input, int axis) {
        return unary("flatten", input, x -> Ops.flatten(x, axis));
    }

    /** As {@link Tensor#reshape}. If the input has an open dim, a dim of -1 stays open. */
    public Node reshape(Node input, long... shape) {
        long[] own = Arguments.given("reshape", "the shape", shape).clone();
        return unary("reshape", input, x -> x.reshape(own));
    }

    /** As {@link Tensor#slice(int, long, long)}. */
    public Node slice(Node input, int axis, long from, long to) {
        return slice(input, axis, from, to, 1);
    }

    /** As {@link Tensor#slice(int, long, long, long)}. */
    public Node slice(Node input, int axis, long from, long to, long step) {
        return unary("slice", input, x -> x.slice(axis, from, to, step));
    }

    /** As {@link Tensor#select}. */
    public Node select(Node input, int axis, long index) {
        return unary("select", input, x -> x.select(axis, index));
    }

    /** As {@link Tensor#squeeze}. */
    public Node squeeze(Node input, int axis) {
        return unary("squeeze", input, x -> x.squeeze(axis));
    }

    /** As {@link Tensor#unsqueeze}. */
    public Node unsqueeze(Node input, int axis) {
        return unary("unsqueeze", input, x -> x.unsqueeze(axis));
    }

    /** As {@link Tensor#flip}. */
    public Node flip(Node input, int axis) {
        return unary("flip", input, x -> x.flip(axis));
    }

    /** As {@link Tensor#permute}. */
    public Node permute(Node input, int... axes) {
        int[] order = Arguments.given("permute", "axes", axes).clone();
        return unary("permute", input, x -> x.permute(order));
    }

    /** As {@link Tensor#broadcastTo}. A dim of -1 keeps one that is open in the input. */
    public Node broadcastTo(Node input, long... shape) {
        long[] given = Arguments.given("broadcastTo", "the shape", shape).clone();
        return unary("broadcastTo", input, x -> {
            long[] own = given.clone();
            for (int axis = 0, at = own.length - x.rank(); at >= 0 && axis < x.rank(); axis++, at++) {
                own[at] = own[at] == Shapes.OPEN && input.spec.shape()[axis] == Shapes.OPEN ? x.shape()[axis] : own[at];
            }
            Shapes.count("broadcastTo", Arrays.copyOf(own, Math.max(own.length - x.rank(), 0)));
            return x.broadcastTo(own);
        });
    }

    /** As {@link Tensor#centreCrop}. */
    public Node centreCrop(Node input, long... shape) {
        long[] own = Arguments.given("centreCrop", "the shape", shape).clone();
        return unary("centreCrop", input, x -> x.centreCrop(own));
    }

    /** As {@link Tensor#strided}. */
    public Node strided(Node input, long offset, long[] shape, long[] strides) {
        long[] lengths = Arguments.given("strided", "the shape", shape).clone();
        long[] steps = Arguments.given("strided", "strides", strides).clone();
        return unary("strided", input, x -> x.strided(offset, lengths, steps));
    }

    /** As {@link Tensor#windows}. */
    public Node windows(Node input, int axis, long size, long step) {
        return unary("windows", input, x -> x.windows(axis, size, step));
    }

    /** As {@link Ops#split}. */
    public List<Node> split(Node input, int axis, long... sizes) {
        long[] own = Arguments.given("split", "sizes", sizes).clone();
        return addAll("split", Collections.singletonList(input), all -> Ops.split(all.getFirst(), axis, own));
    }

    /** As {@link Ops#unstack}, for an axis that is not open. */
    public List<Node> unstack(Node input, int axis) {
        return addAll("unstack", Collections.singletonList(input), all -> Ops.unstack(all.getFirst(), axis));
    }

    /** As {@link Tensor#copy}. */
    public Node copy(Node input) {
        return unary("copy", input, Tensor::copy);
    }

    /** As {@link Tensor#contiguous}. */
    public Node contiguous(Node input) {
        return unary("contiguous", input, Tensor::contiguous);
    }

    /** As {@link Tensor#toLayout}. */
    public Node toLayout(Node input, TensorLayout layout) {
        Node own = owned("toLayout", "input", Collections.singletonList(input)).getFirst();
        return Arguments.given("toLayout", "the layout", layout).equals(own.layout())
                ? own
                : unary("toLayout", own, x -> x.toLayout(layout));
    }

    /** As {@link Ops#cast}. Like all conversions, it also takes FRACTAL_NZ here, and leaves its padding zero. */
    public Node cast(Node input, DType dtype) {
        ElementType type = Internals.access().type(Arguments.given("cast", "the dtype", dtype));
        Internals.Access access = Internals.access();
        return conversion(
                "cast", input, x -> access.tensor(x.device(), access.handle(x).as("cast", type)));
    }

    /** As {@link Tensor#as}. */
    public Node as(Node input, DType dtype) {
        return conversion("as", input, x -> x.as(dtype));
    }

    /** As {@link Ops#ndtri(Tensor)}. */
    public Node ndtri(Node input) {
        return conversion("ndtri", input, Tensor::ndtri);
    }

    /** As {@link Ops#ndtri(Tensor, double, double)}. */
    public Node ndtri(Node input, double mean, double sigma) {
        return unary("ndtri", input, x -> Ops.ndtri(x, mean, sigma));
    }

    /** As {@link Tensor#scaled(double, double)}. */
    public Node scaled(Node input, double scale, double shift) {
        return conversion("scaled", input, x -> x.scaled(scale, shift));
    }

    /** As {@link Tensor#scaled(int, double[], double[])}. */
    public Node scaled(Node input, int axis, double[] scale, double[] shift) {
        double[] scales = Arguments.given("scaled", "scale", scale).clone();
        double[] shifts = Arguments.given("scaled", "shift", shift).clone();
        return conversion("scaled", input, x -> x.scaled(axis, scales, shifts));
    }

    /** As {@link Tensor#normalized}. */
    public Node normalized(Node input, int axis, double[] mean, double[] std) {
        double[] means = Arguments.given("normalized", "mean", mean).clone();
        double[] stds = Arguments.given("normalized", "std", std).clone();
        return conversion("normalized", input, x -> x.normalized(axis, means, stds));
    }

    /** As {@link Tensor#nanAs}. */
    public Node nanAs(Node input, double value) {
        return conversion("nanAs", input, x -> x.nanAs(value));
    }

    /** As {@link Tensor#clamped}. */
    public Node clamped(Node input, double min, double max) {
        return conversion("clamped", input, x -> x.clamped(min, max));
    }

    /** As {@link Tensor#rounded}. */
    public Node rounded(Node input) {
        return conversion("rounded", input, Tensor::rounded);
    }

    /** As {@link Tensor#resized}. */
    public Node resized(Node input, Resize size, Resize.Filter filter) {
        return unary("resized", input, x -> x.resized(size, filter));
    }

    /** As {@link Yuv#toRgb}. */
    public Node toRgb(Yuv colours, Node y, Node u, Node v) {
        Arguments.given("toRgb", "the colour standard", colours);
        return add("toRgb", Arrays.asList(y, u, v), all -> colours.toRgb(all.get(0), all.get(1), all.get(2)));
    }

    /** As {@link Yuv#nv12ToRgb}. */
    public Node nv12ToRgb(Yuv colours, Node frame, long height, long width) {
        Arguments.given("nv12ToRgb", "the colour standard", colours);
        return unary("nv12ToRgb", frame, x -> colours.nv12ToRgb(x, height, width));
    }

    /** As {@link Yuv#i420ToRgb}. */
    public Node i420ToRgb(Yuv colours, Node frame, long height, long width) {
        Arguments.given("i420ToRgb", "the colour standard", colours);
        return unary("i420ToRgb", frame, x -> colours.i420ToRgb(x, height, width));
    }

    /** As {@link Tensor#gather}. */
    public Node gather(Node input, int axis, Node indices) {
        return add("gather", Arrays.asList(input, indices), all -> all.get(0).gather(axis, all.get(1)));
    }

    /** As {@link Tensor#oneHot}. */
    public Node oneHot(Node input, int depth, DType dtype) {
        return unary("oneHot", input, x -> x.oneHot(depth, dtype));
    }

    /** As {@link Tensor#withNulls}. */
    public Node withNulls(Node input, Node bitmap, long firstBit, Scalar value) {
        return add("withNulls", Arrays.asList(input, bitmap), all -> all.get(0).withNulls(all.get(1), firstBit, value));
    }

    /** As {@link Ops#pool}. */
    public Node pool(Node input, Node mask, Pooling pooling) {
        return add("pool", Arrays.asList(input, mask), all -> Ops.pool(all.get(0), all.get(1), pooling));
    }

    /** As {@link Ops#l2Normalize}. */
    public Node l2Normalize(Node input, int axis) {
        return unary("l2Normalize", input, x -> Ops.l2Normalize(x, axis));
    }

    /** As {@link Ops#argmax}. */
    public Node argmax(Node input, int axis) {
        return unary("argmax", input, x -> Ops.argmax(x, axis));
    }

    /** As {@link Ops#max}. */
    public Node max(Node input, int axis) {
        return unary("max", input, x -> Ops.max(x, axis));
    }

    /** As {@link Ops#matmul}. */
    public Node matmul(Node left, Node right) {
        return add("matmul", Arrays.asList(left, right), all -> Ops.matmul(all.get(0), all.get(1)));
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
        return new Program(device, Dataflow.of(makers, idsOf(wanted), placement == Placement.IN_PLACE));
    }

    /** A converted view cannot be in FRACTAL_NZ, so there the steps of a plain one are run as an op. */
    private Node conversion(String op, Node input, UnaryOperator<Tensor> eager) {
        return unary(op, input, x -> x.layout().c0() == 0 ? eager.apply(x) : Call.inBlocks(op, x, eager));
    }

    private Node unary(String op, Node input, UnaryOperator<Tensor> eager) {
        return add(op, Collections.singletonList(input), all -> eager.apply(all.getFirst()));
    }

    private Node add(String op, List<Node> inputs, Function<List<Tensor>, Tensor> eager) {
        return addAll(op, inputs, all -> List.of(eager.apply(all))).getFirst();
    }

    private List<Node> addAll(String op, List<Node> inputs, UnaryOperator<List<Tensor>> eager) {
        List<Node> own = owned(op, "input", inputs);
        List<Spec> specs = own.stream().map(node -> node.spec).toList();
        return nodesOf(Call.of(op, idsOf(own), specs, eager, makers.size()));
    }

    private List<Node> nodesOf(Call call) {
        makers.addAll(Collections.nCopies(call.results().size(), call));
        return IntStream.range(call.first(), makers.size())
                .mapToObj(id -> new Node(this, call, id))
                .toList();
    }

    private static int[] idsOf(List<Node> nodes) {
        return nodes.stream().mapToInt(node -> node.id).toArray();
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
