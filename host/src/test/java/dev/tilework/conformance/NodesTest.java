package dev.tilework.conformance;

import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.tilework.Batch;
import dev.tilework.Collation;
import dev.tilework.DType;
import dev.tilework.Ops;
import dev.tilework.Padding;
import dev.tilework.Pooling;
import dev.tilework.Resize;
import dev.tilework.Scalar;
import dev.tilework.Tensor;
import dev.tilework.Yuv;
import dev.tilework.graph.Graph;
import dev.tilework.graph.Node;
import dev.tilework.graph.Program;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.util.List;
import java.util.Random;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.function.Executable;

/** Whole jobs as graphs. {@link DrawnGraphTest} draws most nodes at random too. */
class NodesTest extends OnDevice {
    private Tensor bytes(long... shape) {
        byte[] values = new byte[Oracle.count(shape)];
        new Random(values.length).nextBytes(values);
        return Tensor.of(values, DType.UINT8, shape).to(device);
    }

    private void check(Graph graph, List<Node> outputs, List<Tensor> inputs, List<Tensor> expected, String explained) {
        for (Graph.Placement placement : Graph.Placement.values()) {
            try (Program program = graph.compile(device, outputs, placement)) {
                List<Tensor> kept = expected.stream()
                        .map(like -> zeros(like.dtype(), like.shape()))
                        .toList();
                // On a GPU the third run into the same memory may replay a CUDA graph.
                for (int run = 0; run < 4; run++) {
                    List<Tensor> results = run == 0 ? program.run(inputs) : program.run(inputs, kept);
                    for (int i = 0; i < results.size(); i++) {
                        DrawnViews.assertSameValues(expected.get(i), results.get(i));
                    }
                }
                assertTrue(
                        placement == Graph.Placement.SEPARATE
                                || program.explain().startsWith(explained),
                        program.explain());
            }
        }
    }

    @Test
    void everyViewAndOpHasANode() {
        Set<String> missing = new TreeSet<>();
        for (Class<?> type : List.of(Ops.class, Tensor.class, Yuv.class)) {
            for (Method method : type.getMethods()) {
                boolean givesTensors =
                        List.of(Tensor.class, List.class, Batch.class).contains(method.getReturnType());
                if (givesTensors && Modifier.isStatic(method.getModifiers()) == (type == Ops.class)) {
                    missing.add(method.getName());
                }
            }
        }
        Stream.of(Graph.class.getMethods()).forEach(method -> missing.remove(method.getName()));
        assertEquals(Set.of("to", "upload"), missing, "only transfers have none");
    }

    @Test
    void aLetterboxFromNv12IsOneLaunch() {
        Collation box = Collation.toShape(3, 16, 16).centred().withValue(Scalar.of(0.5));
        Resize size = Resize.within(16, 16);
        Graph g = new Graph();
        Node rgb = g.nv12ToRgb(Yuv.BT601, g.input(DType.UINT8, -1), 20, 30);
        Node planes = g.permute(g.resized(rgb, size, Resize.Filter.OPENCV_LINEAR), 2, 0, 1);
        Node batch = g.padAndStack(List.of(g.scaled(g.cast(planes, DType.FLOAT32), 1 / 255.0, 0)), box);
        Tensor frame = bytes(900);
        Tensor eager = Yuv.BT601
                .nv12ToRgb(frame, 20, 30)
                .resized(size, Resize.Filter.OPENCV_LINEAR)
                .permute(2, 0, 1)
                .as(DType.FLOAT32)
                .scaled(1 / 255.0, 0);
        check(g, List.of(batch), List.of(frame), List.of(Ops.padAndStack(List.of(eager), box)), "1 launch");
    }

    @Test
    void planesOfAnySizeBecomePixels() {
        Graph g = new Graph();
        Node y = g.input(DType.UINT8, -1, -1);
        Node chroma = g.input(DType.UINT8, 2, -1, -1);
        Node rgb = g.toRgb(Yuv.BT709, y, g.select(chroma, 0, 0), g.select(chroma, 0, 1));
        Node small = g.resized(rgb, Resize.shortestSide(4), Resize.Filter.PILLOW_BICUBIC);
        assertArrayEquals(new long[] {-1, -1, 3}, small.shape());
        Node packed = g.i420ToRgb(Yuv.BT601, g.concat(List.of(g.reshape(y, -1), g.reshape(chroma, -1)), 0), 6, 10);
        Tensor luma = bytes(6, 10);
        Tensor uv = bytes(2, 3, 5);
        List<Tensor> expected = List.of(
                Yuv.BT709
                        .toRgb(luma, uv.select(0, 0), uv.select(0, 1))
                        .resized(Resize.shortestSide(4), Resize.Filter.PILLOW_BICUBIC),
                Yuv.BT601.toRgb(luma, uv.select(0, 0), uv.select(0, 1)));
        check(g, List.of(small, packed), List.of(luma, uv), expected, "3 launches");
    }

    @Test
    void aFeatureRowIsOneLaunchAndConvertsOnlyTheRowsThatItLooksUp() {
        Graph g = new Graph();
        Node table = g.scaled(g.cast(g.input(DType.UINT8, 50, 4), DType.FLOAT32), 0.5, -3);
        Node ids = g.input(DType.INT32, -1);
        Node numbers = g.withNulls(g.input(DType.FLOAT32, -1, 2), g.input(DType.UINT8, -1), 0, Scalar.of(7));
        Node row = g.concat(List.of(g.gather(table, 0, ids), g.oneHot(ids, 50, DType.FLOAT32), numbers), 1);
        assertArrayEquals(new long[] {-1, 56}, row.shape());
        List<Tensor> in = List.of(bytes(50, 4), ints(3, 49, 0), bytes(3, 2).as(DType.FLOAT32), bytes(1));
        Tensor expected = Ops.concat(
                List.of(
                        in.get(0).as(DType.FLOAT32).scaled(0.5, -3).gather(0, in.get(1)),
                        in.get(1).oneHot(50, DType.FLOAT32),
                        in.get(2).withNulls(in.get(3), 0, Scalar.of(7))),
                1);
        check(g, List.of(row), in, List.of(expected), "1 launch");
    }

    @Test
    void aBadIndexIsReportedAtEveryRun() {
        Graph g = new Graph();
        Node rows = g.gather(g.input(DType.INT32, 3), 0, g.input(DType.INT32, 2));
        Tensor ids = ints(0, 1);
        List<Tensor> inputs = List.of(ints(5, 6, 7), ids);
        List<Tensor> out = List.of(zeros(DType.INT32, 3));
        try (Program program =
                g.compile(device, List.of(g.pad(rows, Padding.lastAxisFirst(1, 0))), Graph.Placement.SEPARATE)) {
            for (int run = 0; run < 3; run++) {
                ids.copyFrom(new int[] {2, 3});
                refused(
                        "index 3 at position 1",
                        () -> program.run(inputs, out).getFirst().toIntArray());
                ids.copyFrom(new int[] {2, run});
                assertArrayEquals(
                        new int[] {0, 7, 5 + run},
                        program.run(inputs, out).getFirst().toIntArray());
            }
        }
    }

    @Test
    void offsetsAreCollatedToAFixedLengthOrToTheLongest() {
        List<Tensor> in = List.of(ints(1, 2, 3, 4, 5, 6), ints(0, 1, 4, 6));
        for (Collation how : List.of(Collation.toLength(4), Collation.toLongest())) {
            Graph g = new Graph();
            List<Node> batch = g.collate(g.input(DType.INT32, -1), g.input(DType.INT32, -1), how);
            Batch eager = Ops.collate(in.get(0), in.get(1), how);
            boolean fixed = eager.mask().shape()[1] == 4;
            assertArrayEquals(new long[] {-1, fixed ? 4 : -1}, batch.getFirst().shape());
            check(
                    g,
                    List.of(batch.get(0), g.positionIds(batch.get(1))),
                    in,
                    List.of(eager.values(), eager.positionIds()),
                    fixed ? "2 launches" : "the ops run one by one");
            try (Program valuesAlone = g.compile(device, List.of(batch.get(0)))) {
                refused(
                        "must not go backward",
                        () -> valuesAlone
                                .run(List.of(in.get(0), ints(0, 3, 2)))
                                .getFirst()
                                .toIntArray());
            }
        }
    }

    @Test
    void aProductReadsViewsAndStoredValues() {
        assumeTrue(!device.isCuda() || Boolean.getBoolean("tilework.test.hasCublas"));
        Graph g = new Graph();
        Node x = g.input(DType.FLOAT32, -1, 3);
        Node padded = g.pad(x, Padding.lastAxisFirst(1, 0));
        Node product = g.matmul(g.permute(x, 1, 0), padded);
        Node empty = g.matmul(g.slice(padded, 1, 0, 0), g.slice(padded, 0, 0, 0));
        Tensor in = bytes(5, 3).as(DType.FLOAT32).copy();
        Tensor eager = Ops.matmul(in.permute(1, 0), Ops.pad(in, Padding.lastAxisFirst(1, 0)));
        check(
                g,
                List.of(g.flip(product, 1), empty),
                List.of(in),
                List.of(eager.flip(1), zeros(DType.FLOAT32, 5, 4)),
                "4 launches");
    }

    @Test
    void stridedAndUnstackedViewsAreFused() {
        Graph g = new Graph();
        Node rows = g.strided(g.ndtri(g.input(DType.FLOAT32, -1), 1, 2), 1, new long[] {2, 3}, new long[] {4, 1});
        Tensor in = bytes(9).as(DType.FLOAT32).scaled(1 / 256.0, 0.001);
        Tensor eager = Ops.ndtri(in, 1, 2).strided(1, new long[] {2, 3}, new long[] {4, 1});
        check(g, List.of(g.stack(g.unstack(rows, 1), 0)), List.of(in), List.of(eager.permute(1, 0)), "1 launch");
        refused("is open", () -> g.unstack(g.input(DType.INT32, -1), 0));
    }

    private static void assertSameError(Executable eager, Executable node) {
        assertEquals(
                assertThrows(IllegalArgumentException.class, eager).getMessage(),
                assertThrows(IllegalArgumentException.class, node).getMessage());
    }

    @Test
    void aNodeHasItsEagerCallsErrors() {
        Graph g = new Graph();
        Node x = g.input(DType.INT32, 2, 3);
        Tensor t = zeros(DType.INT32, 2, 3);
        Resize.Filter filter = Resize.Filter.OPENCV_AREA;
        assertSameError(() -> t.resized(Resize.to(2, 2), filter), () -> g.resized(x, Resize.to(2, 2), filter));
        assertSameError(() -> t.select(1, 3), () -> g.select(x, 1, 3));
        assertSameError(() -> t.squeeze(0), () -> g.squeeze(x, 0));
        assertSameError(() -> t.broadcastTo(-1, 3), () -> g.broadcastTo(x, -1, 3));
        assertSameError(() -> t.oneHot(0, DType.BOOL), () -> g.oneHot(x, 0, DType.BOOL));
        assertSameError(() -> Ops.cast(t, DType.COMPLEX64), () -> g.cast(x, DType.COMPLEX64));
        assertSameError(() -> Ops.split(t, 1, 1, 1), () -> g.split(x, 1, 1, 1));
        assertSameError(() -> Ops.matmul(t, t), () -> g.matmul(x, x));
        assertSameError(() -> Ops.pool(t, t, Pooling.MEAN), () -> g.pool(x, x, Pooling.MEAN));
        assertSameError(() -> Ops.padAndStack(List.of(t), null), () -> g.padAndStack(List.of(x), null));
        assertSameError(() -> Yuv.BT601.nv12ToRgb(t, 2, 2), () -> g.nv12ToRgb(Yuv.BT601, x, 2, 2));
    }
}
