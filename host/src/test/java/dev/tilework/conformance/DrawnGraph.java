package dev.tilework.conformance;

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
import dev.tilework.graph.Graph;
import dev.tilework.graph.Node;
import dev.tilework.internal.layout.Shapes;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;
import java.util.stream.LongStream;

/** Draws a graph, and keeps beside each node the eager calls that give its value. */
final class DrawnGraph {
    private static final long MOST_ELEMENTS = 20_000;

    final Graph graph = new Graph();
    final List<Node> inputs = new ArrayList<>();
    private final Cases cases;
    private final Device device;
    private final DrawnViews views;
    private final boolean open;
    private final List<Recipe> recipes = new ArrayList<>();

    /** Of the latest evaluation. A node whose eager call was refused has none. */
    private final Map<Node, Tensor> values = new HashMap<>();

    /** What is added to the length of every open dim. */
    private int growth;

    private record Recipe(Node node, List<Node> operands, Function<List<Tensor>, Tensor> eager) {}

    DrawnGraph(Cases cases, Device device) {
        this.cases = cases;
        this.device = device;
        views = new DrawnViews(cases);
        open = cases.oneIn(2);
        long[] shape = cases.shape(cases.pick(1, 2, 2, 3, 3, 4), cases.pick(30, 400, 3000));
        long[] declared = LongStream.of(shape)
                .map(dim -> open && cases.oneIn(2) ? -1 : dim)
                .toArray();
        input(
                dtype(),
                TensorLayout.PLAIN,
                declared,
                List.of(),
                _ -> IntStream.range(0, shape.length)
                        .mapToLong(axis -> shape[axis] + (declared[axis] < 0 ? growth : 0))
                        .toArray());
        for (int count = cases.pick(2, 5, 9, 25); count > 0; count--) {
            grow(cases.oneIn(5) ? anyNode() : lastNode());
        }
    }

    Node lastNode() {
        return recipes.getLast().node;
    }

    Node anyNode() {
        return recipes.get(cases.random.nextInt(recipes.size())).node;
    }

    /** Null if the eager calls refused the latest inputs. */
    Tensor value(Node node) {
        return values.get(node);
    }

    /** Draws new inputs, and makes every eager call on them. */
    void evaluate(int longer) {
        growth = longer;
        values.clear();
        for (Recipe recipe : recipes) {
            if (recipe.operands.stream().allMatch(values::containsKey)) {
                values.put(recipe.node, attempt(recipe.operands, recipe.eager));
                values.remove(recipe.node, null);
            }
        }
    }

    private Tensor attempt(List<Node> operands, Function<List<Tensor>, Tensor> eager) {
        try {
            return eager.apply(
                    operands.stream().map(node -> values.get(node).contiguous()).toList());
        } catch (IllegalArgumentException refused) {
            return null;
        }
    }

    /** Adds the node, unless the eager call is refused or makes too much. Then this gives the first operand. */
    private Node add(List<Node> operands, Supplier<Node> node, Function<List<Tensor>, Tensor> eager) {
        Tensor value = attempt(operands, eager);
        if (value == null || value.size() > MOST_ELEMENTS || value.rank() == 0 || value.rank() > 5) {
            return operands.isEmpty()
                    ? input(DType.INT32, TensorLayout.PLAIN, new long[] {3}, operands, _ -> new long[] {3})
                    : operands.getFirst();
        }
        recipes.add(new Recipe(node.get(), operands, eager));
        values.put(lastNode(), value);
        return lastNode();
    }

    private Node unary(Node x, Supplier<Node> node, UnaryOperator<Tensor> eager) {
        return add(List.of(x), node, tensors -> eager.apply(tensors.getFirst()).contiguous());
    }

    /** Eager calls take no FRACTAL_NZ here. */
    private Node elementwise(Node x, Supplier<Node> node, UnaryOperator<Tensor> eager) {
        return unary(
                x,
                node,
                tensor -> eager.apply(tensor.toLayout(TensorLayout.PLAIN))
                        .contiguous()
                        .toLayout(x.layout()));
    }

    private Node input(
            DType dtype, TensorLayout layout, long[] declared, List<Node> like, Function<List<Tensor>, long[]> shape) {
        Supplier<Node> node = () -> {
            inputs.add(graph.input(dtype, layout, declared));
            return inputs.getLast();
        };
        return add(like, node, tensors -> tensor(dtype, shape.apply(tensors)).toLayout(layout));
    }

    private Tensor tensor(DType dtype, long[] shape) {
        if (dtype.bits() >= 8 && cases.oneIn(2)) {
            return views.draw(dtype, shape).view();
        }
        double[] drawn = cases.random
                .doubles(Oracle.count(shape), 0, dtype.name().contains("FLOAT") ? 1 : 100)
                .toArray();
        return Ops.cast(Tensor.of(drawn, shape), dtype).to(device);
    }

    private DType dtype() {
        return cases.oneIn(12) ? DType.FLOAT4_E2M1 : cases.oneIn(2) ? DType.FLOAT32 : views.dtype();
    }

    private void grow(Node x) {
        long[] shape = values.get(x).shape();
        int axis = cases.random.nextInt(shape.length);
        int given = cases.oneIn(2) ? axis : axis - shape.length;
        switch (cases.random.nextInt(18)) {
            case 0 -> slice(x, given, shape[axis]);
            case 1 -> unary(x, () -> graph.flip(x, given), tensor -> tensor.flip(given));
            case 2 -> permute(x, shape.length);
            case 3 -> reshape(x, shape, axis);
            case 4, 5 -> pad(x, shape.length);
            case 6, 7 -> join(x, axis, given);
            case 8 -> collate(x, axis);
            case 9 -> {
                DType to = dtype();
                elementwise(x, () -> graph.cast(x, to), tensor -> Ops.cast(tensor, to));
            }
            case 10 -> {
                TensorLayout to =
                        x.layout().c0() == 0 ? TensorLayout.fractalNz(cases.pick(2, 4, 16)) : TensorLayout.PLAIN;
                if (to.c0() == 0 || cases.oneIn(2)) {
                    unary(x, () -> graph.toLayout(x, to), tensor -> tensor.toLayout(to));
                }
            }
            case 11, 12 -> view(x, shape, axis, given);
            case 13 -> lookup(x, shape[axis], given);
            case 14 -> picture(x);
            case 15 -> reduction(x, given);
            default -> arithmetic(x);
        }
    }

    private void slice(Node x, int axis, long length) {
        long first = cases.random.nextLong(length / 2 + 1);
        long end = length - cases.random.nextLong(length / 3 + 1);
        int step = cases.pick(1, 1, 1, 2, 3, -1, -2);
        long from = step > 0 ? first : end - 1 - length;
        long to = step < 0 ? first - 1 - length : end < length && cases.oneIn(2) ? end - length : end;
        unary(x, () -> graph.slice(x, axis, from, to, step), tensor -> tensor.slice(axis, from, to, step));
    }

    private void view(Node x, long[] shape, int axis, int given) {
        long size = cases.random.nextLong(1, shape[axis] / 2 + 2);
        long step = cases.pick(1, 2, 3);
        switch (cases.random.nextInt(6)) {
            case 0 -> unary(x, () -> graph.select(x, given, -size), tensor -> tensor.select(given, -size));
            case 1 -> unary(x, () -> graph.squeeze(x, given), tensor -> tensor.squeeze(given));
            case 2 -> unary(x, () -> graph.windows(x, given, size, step), tensor -> tensor.windows(given, size, step));
            case 3 -> {
                long[] kept = Shapes.with(LongStream.of(shape).map(_ -> -1).toArray(), axis, size);
                unary(x, () -> graph.centreCrop(x, kept), tensor -> tensor.centreCrop(kept));
            }
            case 4 -> {
                long[] sizes = {size, shape[axis] - size};
                int part = cases.pick(0, 1);
                unary(
                        x,
                        () -> graph.split(x, given, sizes).get(part),
                        tensor -> Ops.split(tensor, given, sizes).get(part));
            }
            default ->
                unary(
                        x,
                        () -> graph.broadcastTo(graph.unsqueeze(x, axis), Shapes.inserted(x.shape(), axis, step)),
                        tensor -> tensor.unsqueeze(axis).broadcastTo(Shapes.inserted(tensor.shape(), axis, step)));
        }
    }

    /** Drawn integers, brought under a limit. */
    private Node integers(DType dtype, long limit, Node like, long... shape) {
        Node drawn = input(dtype, TensorLayout.PLAIN, shape, List.of(like), _ -> shape);
        return unary(drawn, () -> graph.clamped(drawn, 0, limit - 1.0), tensor -> tensor.clamped(0, limit - 1.0));
    }

    private void lookup(Node x, long length, int axis) {
        if (cases.oneIn(3)) {
            Node bitmap = integers(DType.UINT8, 256, x, values.get(x).shape()[0] / 8 + 3);
            add(
                    List.of(x, bitmap),
                    () -> graph.withNulls(x, bitmap, 3, Scalar.of(1)),
                    all -> all.get(0).withNulls(all.get(1), 3, Scalar.of(1)).contiguous());
        } else if (length > 0 && x.shape()[Math.floorMod(axis, x.shape().length)] >= 0) {
            Node ids = integers(cases.oneIn(2) ? DType.INT64 : DType.UINT8, length, x, cases.pick(1, 5, 40));
            if (cases.oneIn(4)) {
                DType to = dtype();
                unary(ids, () -> graph.oneHot(ids, (int) length, to), tensor -> tensor.oneHot((int) length, to));
            } else {
                add(
                        List.of(x, ids),
                        () -> graph.gather(x, axis, ids),
                        all -> all.get(0).gather(axis, all.get(1)).contiguous());
            }
        }
    }

    private void picture(Node x) {
        DType dtype = cases.oneIn(2) ? DType.UINT8 : DType.FLOAT32;
        Node pixels = elementwise(x, () -> graph.as(x, dtype), tensor -> tensor.as(dtype));
        Resize size = (cases.oneIn(2) ? Resize.to(cases.pick(1, 5, 12), 7) : Resize.within(9, 14)).onAxes(-2, -1);
        Resize.Filter filter = Resize.Filter.values()[cases.random.nextInt(Resize.Filter.values().length)];
        unary(pixels, () -> graph.resized(pixels, size, filter), tensor -> tensor.resized(size, filter));
    }

    private void reduction(Node x, int axis) {
        switch (cases.random.nextInt(4)) {
            case 0 -> unary(x, () -> graph.argmax(x, axis), tensor -> Ops.argmax(tensor, axis));
            case 1 -> unary(x, () -> graph.max(x, axis), tensor -> Ops.max(tensor, axis));
            case 2 -> unary(x, () -> graph.l2Normalize(x, axis), tensor -> Ops.l2Normalize(tensor, axis));
            default -> {
                if (x.shape().length == 3) {
                    Node mask = input(
                            DType.INT32,
                            TensorLayout.PLAIN,
                            Arrays.copyOf(x.shape(), 2),
                            List.of(x),
                            like -> Arrays.copyOf(like.getFirst().shape(), 2));
                    add(
                            List.of(x, mask),
                            () -> graph.pool(x, mask, Pooling.MEAN),
                            all -> Ops.pool(all.get(0), all.get(1), Pooling.MEAN));
                }
            }
        }
    }

    private void permute(Node x, int rank) {
        List<Integer> order = new ArrayList<>(IntStream.range(0, rank).boxed().toList());
        Collections.shuffle(order, cases.random);
        int[] axes = order.stream().mapToInt(Integer::intValue).toArray();
        unary(x, () -> graph.permute(x, axes), tensor -> tensor.permute(axes));
    }

    private void reshape(Node x, long[] shape, int axis) {
        if (cases.oneIn(3)) {
            unary(x, () -> graph.flatten(x, axis), tensor -> Ops.flatten(tensor, axis));
            return;
        }
        int factor = cases.pick(1, 2, 2, 3, 4, 5);
        long[] to =
                switch (cases.random.nextInt(3)) {
                    case 0 -> new long[] {factor, -1};
                    case 1 -> new long[] {-1, factor};
                    default -> Shapes.inserted(Shapes.with(shape, axis, -1), axis + cases.pick(0, 1), factor);
                };
        unary(x, () -> graph.reshape(x, to), tensor -> tensor.reshape(to));
    }

    private void pad(Node x, int rank) {
        Padding padding = Padding.lastAxisFirst(LongStream.generate(() -> cases.pick(0, 0, 0, 1, 2, 2, 7, -1))
                .limit(2L * (1 + cases.random.nextInt(rank)))
                .toArray());
        if (cases.oneIn(2)) {
            Scalar value = Scalar.of(x.dtype().name().contains("FLOAT") ? 0.5 : 1);
            unary(x, () -> graph.pad(x, padding, value), tensor -> Ops.pad(tensor, padding, value));
        } else {
            Padding other = padding.withMode(Padding.Mode.values()[cases.random.nextInt(Padding.Mode.values().length)]);
            unary(x, () -> graph.pad(x, other), tensor -> Ops.pad(tensor, other));
        }
    }

    private Node arithmetic(Node x) {
        long[] shape = values.get(x).shape();
        int axis = cases.random.nextInt(shape.length);
        double[] first = cases.random.doubles(shape[axis], 0, 0.7).toArray();
        double[] second = cases.random.doubles(shape[axis], 0.1, 2).toArray();
        return switch (cases.random.nextInt(7)) {
            case 4 -> elementwise(x, () -> graph.nanAs(x, 1), tensor -> tensor.nanAs(1));
            case 5 -> elementwise(x, () -> graph.clamped(x, 0.25, 3), tensor -> tensor.clamped(0.25, 3));
            case 6 -> elementwise(x, () -> graph.rounded(x), Tensor::rounded);
            case 0 -> elementwise(x, () -> graph.ndtri(x), Ops::ndtri);
            case 1 -> elementwise(x, () -> graph.scaled(x, 0.1, 0.4), tensor -> tensor.scaled(0.1, 0.4));
            case 2 ->
                elementwise(
                        x, () -> graph.scaled(x, axis, second, first), tensor -> tensor.scaled(axis, second, first));
            default ->
                elementwise(
                        x,
                        () -> graph.normalized(x, axis, first, second),
                        tensor -> tensor.normalized(axis, first, second));
        };
    }

    /** Nodes that match {@code x}, apart from on one axis, which may be -1. */
    private List<Node> siblings(Node x, int free) {
        List<Node> parts = new ArrayList<>(List.of(x));
        for (int count = cases.pick(0, 1, 1, 1, 2, 2, 18); count > 0; count--) {
            Node part = x;
            if (!cases.oneIn(4)) {
                long length = cases.pick(0, 1, 2, 3, 16, 70);
                UnaryOperator<long[]> own = shape -> free < 0 ? shape : Shapes.with(shape, free, length);
                part = input(
                        x.dtype(),
                        x.layout(),
                        own.apply(x.shape()),
                        List.of(x),
                        like -> own.apply(like.getFirst().shape()));
            }
            parts.add(cases.oneIn(2) ? arithmetic(part) : part);
        }
        Collections.shuffle(parts, cases.random);
        return parts;
    }

    private void join(Node x, int axis, int given) {
        if (cases.oneIn(3)) {
            List<Node> parts = siblings(x, -1);
            add(parts, () -> graph.stack(parts, given), tensors -> Ops.stack(tensors, given));
        } else {
            List<Node> parts = siblings(x, axis);
            add(parts, () -> graph.concat(parts, given), tensors -> Ops.concat(tensors, given));
        }
    }

    private void collate(Node x, int axis) {
        List<Node> items = siblings(x, axis);
        Collation sized =
                cases.oneIn(2) ? Collation.toLongest() : Collation.toLength(6).truncateOn(Collation.Side.LEFT);
        Collation collation = sized.alongAxis(axis).padOn(cases.oneIn(2) ? Collation.Side.LEFT : Collation.Side.RIGHT);
        if (cases.oneIn(3)) {
            add(items, () -> graph.padAndStack(items, collation), tensors -> Ops.padAndStack(tensors, collation));
            return;
        }
        List<Node> both = new ArrayList<>();
        Supplier<Node> mask = () -> {
            both.addAll(graph.collate(items, collation));
            return both.getLast();
        };
        add(items, mask, tensors -> Ops.collate(tensors, collation).mask());
        if (!both.isEmpty()) {
            add(
                    items,
                    both::getFirst,
                    tensors -> Ops.collate(tensors, collation).values());
        }
    }
}
