package dev.tilework.bench;

import static dev.tilework.DType.BFLOAT16;
import static dev.tilework.DType.FLOAT16;
import static dev.tilework.DType.FLOAT32;
import static dev.tilework.DType.FLOAT64;
import static dev.tilework.DType.INT32;
import static dev.tilework.DType.UINT8;

import dev.tilework.Collation;
import dev.tilework.DType;
import dev.tilework.Device;
import dev.tilework.Ops;
import dev.tilework.Padding;
import dev.tilework.Scalar;
import dev.tilework.Tensor;
import dev.tilework.TensorScope;
import dev.tilework.graph.Node;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.function.UnaryOperator;

/** A join of several parts, written twice: as nodes whose first dim is open, and as the best eager calls. */
public final class NamedChain extends Chain {
    /** The eager calls of the first four are one op. */
    public static final List<String> NAMES =
            List.of("graph_images", "graph_features", "graph_heads", "graph_border", "graph_concat", "graph_stack");

    private static final Padding BORDER = Padding.lastAxisFirst(1, 1, 1, 1);
    private static final double[] MEAN = {123.675, 116.28, 103.53};
    private static final double[] STD = {58.395, 57.12, 57.375};

    private final List<Node> nodes = new ArrayList<>();
    private final List<UnaryOperator<Tensor>> producers = new ArrayList<>();
    private Function<List<Tensor>, Tensor> join;
    private Node output;

    /** Each unit of scale is about 1 MiB of output. At 0 the tensors are tiny. */
    public NamedChain(String name, Device device, int scale) {
        super(device, 5);
        switch (name) {
            case "graph_images" -> images(scale == 0 ? 8 : (int) (105 * Math.sqrt(scale)));
            case "graph_features" -> features(Math.max(12_000L * scale, 16));
            case "graph_heads" -> heads(Math.max(340L * scale, 2));
            case "graph_border" -> border(Math.max(3L * scale, 2), scale == 0 ? 6 : 222);
            case "graph_concat" -> concat(Math.max(128L * scale, 4), scale == 0 ? 8 : 1024);
            case "graph_stack" ->
                stack(scale == 0 ? 2 : Math.max(scale / 8, 1), scale == 0 ? 4 : 222, scale < 8 ? 14 : 222);
            default -> throw new IllegalArgumentException("there is no chain named " + name);
        }
    }

    /** Frames of mixed sizes become a letterboxed, normalised batch of planes. */
    private void images(int side) {
        for (int i = 0; i < 8; i++) {
            int shorter = random.nextInt(side * 9 / 16, side + 1);
            part(
                    x -> graph.normalized(graph.cast(graph.permute(graph.flip(x, 2), 2, 0, 1), FLOAT32), 0, MEAN, STD),
                    x -> x.flip(2).permute(2, 0, 1).as(FLOAT32).normalized(0, MEAN, STD),
                    UINT8,
                    i % 3 == 2 ? side : shorter,
                    i % 3 == 2 ? shorter : side,
                    3);
        }
        Collation letterbox = Collation.toShape(3, side, side).centred();
        join(graph.collate(nodes, letterbox).getFirst(), parts -> Ops.padAndStack(parts, letterbox));
    }

    /** Columns of three types become one matrix. */
    private void features(long rows) {
        part(x -> x, x -> x, FLOAT32, rows, 16);
        part(
                x -> graph.normalized(graph.cast(x, FLOAT32), 1, MEAN, STD),
                x -> x.as(FLOAT32).normalized(1, MEAN, STD),
                INT32,
                rows,
                3);
        part(
                x -> graph.cast(graph.scaled(x, 0.01, 0), FLOAT32),
                x -> x.scaled(0.01, 0).as(FLOAT32),
                FLOAT64,
                rows,
                1);
        part(x -> graph.cast(x, FLOAT32), x -> x.as(FLOAT32), INT32, rows, 2);
        join(graph.concat(nodes, 1), parts -> Ops.concat(parts, 1));
    }

    /** The keys of two projections are split into heads, joined and narrowed. */
    private void heads(long tokens) {
        for (int i = 0; i < 2; i++) {
            part(
                    x -> graph.permute(graph.reshape(graph.slice(x, 1, 768, 1536), -1, 12, 64), 1, 0, 2),
                    x -> x.slice(1, 768, 1536)
                            .reshape(-1, 12, 64)
                            .permute(1, 0, 2)
                            .as(BFLOAT16),
                    FLOAT32,
                    tokens + i,
                    2304);
        }
        join(graph.cast(graph.concat(nodes, 1), BFLOAT16), parts -> Ops.concat(parts, 1));
    }

    /** Pixels are padded first and converted last, so the fill is converted too. */
    private void border(long images, long side) {
        Padding around = Padding.lastAxisFirst(0, 0, 1, 1, 1, 1);
        part(
                x -> graph.permute(graph.pad(x, around, Scalar.of(128)), 0, 3, 1, 2),
                x -> x.permute(0, 3, 1, 2).as(FLOAT32).scaled(1 / 256.0, 0).as(FLOAT16),
                UINT8,
                images,
                side,
                side,
                3);
        join(
                graph.cast(graph.scaled(graph.cast(nodes.getFirst(), FLOAT32), 1 / 256.0, 0), FLOAT16),
                parts -> Ops.pad(parts.getFirst(), BORDER, Scalar.of(0.5)));
    }

    /** flatten(concat(ndtri(a), ndtri(b), pad(c))). */
    private void concat(long rows, long columns) {
        part(graph::ndtri, Ops::ndtri, FLOAT32, rows, columns);
        part(graph::ndtri, Ops::ndtri, FLOAT32, rows, columns);
        part(x -> graph.pad(x, BORDER), x -> Ops.pad(x, BORDER), FLOAT32, rows - 2, columns - 2);
        join(graph.flatten(graph.concat(nodes, 0)), parts -> Ops.flatten(Ops.concat(parts, 0)));
    }

    /** A stack of 64 pads. */
    private void stack(long... shape) {
        for (int i = 0; i < 64; i++) {
            part(x -> graph.pad(x, BORDER), x -> Ops.pad(x, BORDER), FLOAT32, shape);
        }
        join(graph.flatten(graph.stack(nodes, 0)), parts -> Ops.flatten(Ops.stack(parts, 0)));
    }

    private void part(UnaryOperator<Node> node, UnaryOperator<Tensor> eager, DType dtype, long... shape) {
        addTensor(dtype, shape);
        long[] open = shape.clone();
        open[0] = -1;
        nodes.add(node.apply(graph.input(dtype, open)));
        producers.add(eager);
    }

    private void join(Node node, Function<List<Tensor>, Tensor> eager) {
        output = node;
        join = eager;
    }

    @Override
    Node output() {
        return output;
    }

    /** The same result by eager calls. */
    public Tensor eager(List<Tensor> given) {
        try (TensorScope scope = TensorScope.open()) {
            return scope.keep(join.apply(parts(given)));
        }
    }

    /** The last of those calls alone, on parts that this makes now. */
    Supplier<Tensor> eagerJoin() {
        List<Tensor> parts = parts(inputs);
        return () -> {
            try (TensorScope scope = TensorScope.open()) {
                return scope.keep(join.apply(parts));
            }
        };
    }

    private List<Tensor> parts(List<Tensor> given) {
        List<Tensor> parts = new ArrayList<>(given.size());
        for (int i = 0; i < given.size(); i++) {
            parts.add(producers.get(i).apply(given.get(i)));
        }
        return parts;
    }
}
