package dev.tilework.bench;

import dev.tilework.Collation;
import dev.tilework.DType;
import dev.tilework.Device;
import dev.tilework.Padding;
import dev.tilework.TensorLayout;
import dev.tilework.graph.Node;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.stream.IntStream;

/** A graph that a seed draws: a few views, pads, joins and conversions of images, tables or activations. */
public final class DrawnChain extends Chain {
    private static final List<DType> FLOATS =
            List.of(DType.FLOAT32, DType.FLOAT32, DType.FLOAT16, DType.BFLOAT16, DType.FLOAT64);

    private static final List<long[]> ITEMS = List.of(
            new long[] {3, 96, 100},
            new long[] {90, 120, 3},
            new long[] {32, 14, 14},
            new long[] {12, 64},
            new long[] {1},
            new long[] {5},
            new long[] {24},
            new long[] {300},
            new long[] {2048});

    private final long elements;
    private final Node output;

    /** The first input has about this many elements. */
    public DrawnChain(long seed, Device device, long elements) {
        super(device, seed * 0x9E3779B97F4A7C15L);
        this.elements = elements;
        long[] item = pick(ITEMS);
        long[] shape = new long[item.length + 1];
        shape[0] = Math.max(elements / InputShape.count(item), 2);
        System.arraycopy(item, 0, shape, 1, item.length);
        Node node = input(random.nextInt(4) == 0 ? DType.UINT8 : pick(FLOATS), shape);
        for (int ops = random.nextInt(2, 6); ops > 0; ops--) {
            node = grow(node);
        }
        output = random.nextInt(12) == 0
                        && node.shape()[node.shape().length - 1] >= 16
                        && node.shape()[node.shape().length - 2] >= 16
                ? convert(graph.toLayout(node, TensorLayout.fractalNz(16)))
                : node;
    }

    @Override
    Node output() {
        return output;
    }

    private Node input(DType dtype, long[] shape) {
        addTensor(dtype, shape);
        return graph.input(dtype, shape);
    }

    private <T> T pick(List<T> choices) {
        return choices.get(random.nextInt(choices.size()));
    }

    private Node grow(Node x) {
        int axis = random.nextInt(x.shape().length);
        return switch (random.nextInt(InputShape.count(x.shape()) < 2 * elements ? 9 : 5)) {
            case 0, 1 -> view(x, axis);
            case 2, 3, 4 -> convert(x);
            case 5, 6 -> pad(x);
            default -> join(x, axis);
        };
    }

    private Node view(Node x, int axis) {
        long length = x.shape()[axis];
        List<Integer> order =
                new ArrayList<>(IntStream.range(0, x.shape().length).boxed().toList());
        Collections.shuffle(order, random);
        return switch (random.nextInt(5)) {
            case 0 -> graph.slice(x, axis, length / 8, length - length / 8, random.nextInt(4) == 0 ? 2 : 1);
            case 1 -> graph.flip(x, axis);
            case 2 -> graph.flatten(x, Math.max(axis, 1));
            default ->
                graph.permute(x, order.stream().mapToInt(Integer::intValue).toArray());
        };
    }

    private Node convert(Node x) {
        int axis = random.nextInt(x.shape().length);
        long entries = x.shape()[axis];
        return switch (isFloat(x.dtype()) ? random.nextInt(entries <= 512 ? 4 : 3) : 0) {
            case 0 -> graph.cast(x, pick(FLOATS));
            case 1 -> graph.scaled(x, 0.75, 0.125);
            case 2 -> graph.ndtri(x);
            default ->
                graph.normalized(
                        x,
                        axis,
                        random.doubles(entries, -0.2, 0).toArray(),
                        random.doubles(entries, 1.2, 2).toArray());
        };
    }

    private Node pad(Node x) {
        long[] amounts = new long[2 * random.nextInt(1, x.shape().length + 1)];
        Arrays.setAll(amounts, i -> Math.min(random.nextInt(4), x.shape()[x.shape().length - 1 - i / 2] - 1));
        Padding padding = Padding.lastAxisFirst(amounts);
        return graph.pad(x, random.nextInt(3) == 0 ? padding.withMode(pick(List.of(Padding.Mode.values()))) : padding);
    }

    /** The other parts are new inputs, or are made from the first. */
    private Node join(Node x, int axis) {
        int kind = x.shape().length > 3 ? 2 : random.nextInt(4);
        List<Node> parts = new ArrayList<>(List.of(x));
        for (int count = random.nextInt(1, 4); count > 0; count--) {
            long[] shape = x.shape();
            shape[axis] = kind == 0 ? shape[axis] : random.nextLong(1, shape[axis] + 1);
            Node part = random.nextInt(3) == 0 ? x : input(x.dtype(), shape);
            part = random.nextBoolean() ? convert(part) : part;
            parts.add(part.dtype() == x.dtype() ? part : graph.cast(part, x.dtype()));
        }
        return switch (kind) {
            case 0 -> graph.stack(parts, random.nextInt(x.shape().length + 1));
            case 1 ->
                graph.collate(parts, Collation.toLongest().alongAxis(axis)).getFirst();
            default -> graph.concat(parts, axis);
        };
    }
}
