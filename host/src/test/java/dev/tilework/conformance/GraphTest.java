package dev.tilework.conformance;

import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.tilework.Collation;
import dev.tilework.DType;
import dev.tilework.Device;
import dev.tilework.Ops;
import dev.tilework.Padding;
import dev.tilework.Tensor;
import dev.tilework.TensorLayout;
import dev.tilework.TensorScope;
import dev.tilework.graph.Graph;
import dev.tilework.graph.Node;
import dev.tilework.graph.Program;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class GraphTest extends OnDevice {
    private static final Padding BORDER = Padding.lastAxisFirst(1, 1, 1, 1);

    private static final double[] MEAN = {10, 20, 30};
    private static final double[] STD = {2, 4, 5};

    private String explain(Graph graph, Node... outputs) {
        try (Program program = graph.compile(device, List.of(outputs))) {
            return program.explain().replace(" on " + device, "");
        }
    }

    private void assertSays(String part, Graph graph, Node... outputs) {
        String text = explain(graph, outputs);
        assertTrue(text.contains(part), text);
    }

    private static Node produced(Graph g, long... shape) {
        return g.ndtri(g.input(DType.FLOAT32, shape));
    }

    @Test
    void theImageChainIsOneLaunchAndConvertsItsFill() {
        Graph g = new Graph();
        List<Node> images = Stream.generate(() -> g.input(DType.UINT8, -1, 1, 3))
                .limit(2)
                .map(pixels -> g.flip(g.pad(pixels, Padding.numpy(0, 0, 1, 0, 0, 0)), 1))
                .map(padded -> g.normalized(g.cast(g.permute(padded, 2, 0, 1), DType.FLOAT32), 0, MEAN, STD))
                .toList();
        Tensor pixel = Tensor.of(new byte[] {12, 28, 45}, DType.UINT8, 1, 1, 3).to(device);
        try (Program program = g.compile(device, List.of(g.stack(images, 0)))) {
            assertArrayEquals(
                    new float[] {1, -5, 2, -5, 3, -6, 1, -5, 2, -5, 3, -6},
                    program.run(List.of(pixel, pixel)).getFirst().toFloatArray());
            assertTrue(program.explain().startsWith("1 launch on"), program.explain());
            assertEquals(0, program.workspaceBytes());
        }
    }

    @Test
    void siblingsShareALaunchUnlessTheyAreSeparate() {
        Graph g = new Graph();
        Node a = produced(g, 5, 8);
        g.ndtri(a);
        Node flat = g.flatten(g.concat(List.of(a, produced(g, 3, 8), g.pad(g.input(DType.FLOAT32, 2, 6), BORDER)), 0));
        assertSays("1 launch, with a workspace of 0 bytes\nndtri#1 float32 [5, 8]: fused into concat#7", g, flat);
        try (Program program = g.compile(device, List.of(flat), Graph.Placement.SEPARATE)) {
            assertTrue(program.explain().startsWith("4 launches"), program.explain());
            assertTrue(program.explain().contains("copied to the workspace, since fusion is off"), program.explain());
        }
    }

    @Test
    void aValueIsComputedTwiceOnlyWhereThatIsCheaper() {
        Graph g = new Graph();
        Node cheap = g.cast(g.input(DType.UINT8, 10_000), DType.FLOAT32);
        assertSays("computing it again costs less", g, g.concat(List.of(cheap, cheap), 0));
        Node dear = produced(g, 10_000);
        assertSays(
                "ndtri#4 float32 [10000]: placed in concat#5, since computing it again would cost more",
                g,
                g.concat(List.of(dear, dear), 0));
        assertSays("2 launches, with a workspace of 0", g, dear, g.cast(dear, DType.FLOAT16));
    }

    @Test
    void theCpuKeepsVectorStepsOutOfShortRows() {
        Graph g = new Graph();
        String apart = device.isCuda() ? "1 launch" : "fusing it would make rows too short";
        Node narrow = g.slice(g.input(DType.FLOAT32, 2000, 5), 1, 1, 4, 1);
        assertSays(apart, g, g.cast(narrow, DType.BFLOAT16));
        assertSays("1 launch", g, g.cast(narrow, DType.FLOAT64));
        assertSays("1 launch", g, g.cast(g.slice(g.input(DType.FLOAT32, 100, 80), 1, 1, 70, 1), DType.BFLOAT16));
        Node padded = g.pad(g.input(DType.INT16, 100, 60), Padding.lastAxisFirst(1, 1));
        assertSays(apart, g, g.stack(List.of(padded, g.input(DType.INT16, 100, 62)), 2));
    }

    @Test
    void aLargeHalfNdtriKeepsItsOwnKernelOnAGpu() {
        Graph g = new Graph();
        Node x = g.scaled(g.input(DType.FLOAT16, 10_000), 0.5, 0);
        Node both = g.concat(List.of(g.ndtri(x), g.input(DType.FLOAT16, 8)), 0);
        assertSays(device.isCuda() ? "placed in concat#4, since on a GPU" : "1 launch,", g, both);
        assertSays(device.isCuda() ? "3 launches" : "1 launch,", g, both);
    }

    /** A long wrap cannot be fused, so the no-task pass gets it. */
    private static Node stored(Graph g, long rows, long columns) {
        return g.pad(
                g.input(DType.FLOAT32, rows, 2),
                Padding.lastAxisFirst(0, columns - 2).withMode(Padding.Mode.WRAP));
    }

    @Test
    void storedValuesArePlacedOrSayWhatStoppedThem() {
        Graph g = new Graph();
        String placed = "1 launch, with a workspace of 0";
        assertSays(placed, g, g.concat(List.of(stored(g, 9, 256), stored(g, 9, 64)), 1));
        assertSays("placed in output 0 with no task", g, g.stack(List.of(stored(g, 3, 6), stored(g, 3, 6)), 0));
        assertSays(placed, g, g.pad(g.flatten(g.concat(List.of(stored(g, 9, 64), stored(g, 2, 64)), 0), 0), BORDER));
        assertSays("strided runs under 256 bytes", g, g.concat(List.of(stored(g, 9, 6), stored(g, 9, 8)), 1));
        assertSays("its parts interleave, and no consumer takes it whole", g, g.ndtri(stored(g, 9, 6)));

        Node blocked = g.ndtri(g.input(DType.FLOAT32, TensorLayout.fractalNz(16), 64, 256));
        assertSays("2 launches, with a workspace of 0", g, g.concat(List.of(blocked, blocked), 0));
        assertSays("2 launches, with a workspace of 0", g, g.concat(List.of(blocked, blocked), 1));
    }

    @Test
    void theLimitsOfOneRegionAreNamed() {
        Graph g = new Graph();
        Node x = g.input(DType.FLOAT32, 3, 3);
        assertSays("only one scale", g, g.normalized(g.normalized(x, 0, MEAN, STD), 1, MEAN, STD));
        assertSays(
                "at most 8 steps",
                g,
                Stream.iterate(x, g::ndtri).skip(9).findFirst().orElseThrow());
        assertSays("1 launch", g, g.permute(g.reshape(produced(g, 6, 4), 4, 6), 1, 0));
        Node reshaped = g.reshape(g.pad(produced(g, 4, 2), BORDER), 4, 6);
        assertSays("a reshape of it is read across its rows", g, g.permute(reshaped, 1, 0));
    }

    @Test
    void anInputWithOddStridedRowsIsCopiedBeforeItIsPacked() {
        Graph g = new Graph();
        Node packed = g.cast(g.input(DType.FLOAT32, 2, 3), DType.FLOAT4_E2M1);
        Tensor rows = Tensor.of(new float[] {1, 2, 3, 0, 4, 6, 0.5f, 0}, 2, 4)
                .to(device)
                .slice(1, 0, 3);
        try (Program program = g.compile(device, List.of(packed))) {
            assertArrayEquals(
                    new float[] {1, 2, 3, 4, 6, 0.5f},
                    Ops.cast(program.run(List.of(rows)).getFirst(), DType.FLOAT32)
                            .toFloatArray());
        }
    }

    @Test
    void openDimsStayOpenOnlyWhereTheyMatter() {
        Graph g = new Graph();
        Node x = g.input(DType.FLOAT32, -1, 6);
        assertArrayEquals(new long[] {6, -1}, g.permute(x, 1, 0).shape());
        assertArrayEquals(new long[] {3, 6}, g.slice(x, 0, -4, -1).shape());
        assertArrayEquals(new long[] {-1, 6}, g.slice(x, 0, 1, -1).shape());
        assertArrayEquals(
                new long[] {-1, 7},
                g.pad(x, Padding.lastAxisFirst(1, 0, -9, -9)).shape());
        assertArrayEquals(new long[] {-1, 4, 5}, g.reshape(x, -1, 4, 5).shape());
        assertArrayEquals(new long[] {3, 6}, g.normalized(x, 0, MEAN, STD).shape());
        Node five = g.input(DType.FLOAT32, 5, 6);
        assertArrayEquals(new long[] {5, 12}, g.concat(List.of(x, five), 1).shape());
        assertArrayEquals(new long[] {-1, 6}, g.concat(List.of(five, x), 0).shape());
        assertArrayEquals(
                new long[] {1, 1, 6},
                g.collate(List.of(x), Collation.toLength(1)).getFirst().shape());
        refused("axis 2 is out of range for shape [-1, 6]", () -> g.flip(x, 2));
        refused("shape [-1, -2] has a negative dim", () -> g.input(DType.INT32, -1, -2));
        refused("input 1 has shape [-1, 7]", () -> g.stack(List.of(x, g.input(DType.FLOAT32, -1, 7)), 0));
    }

    @Test
    void aShapeThatDoesNotFitNamesItsNodeAndWritesNothing() {
        Graph g = new Graph();
        Node a = g.input(DType.INT32, -1);
        Node both = g.stack(List.of(a, g.input(DType.INT32, -1)), 0);
        try (Program program = g.compile(device, List.of(a, both))) {
            assertTrue(program.explain().startsWith("no run yet"));
            List<Tensor> out = List.of(ints(7, 7), zeros(DType.INT32, 2, 2));
            refused(
                    "stack#2: input 1 has shape [1], but input 0 has [2]",
                    () -> program.run(List.of(ints(1, 2), ints(3)), out));
            refused(
                    "out 0 is int32 [2], but the result is int32 [1]",
                    () -> program.run(List.of(ints(1), ints(3)), out));
            assertArrayEquals(new int[] {7, 7}, out.getFirst().toIntArray());
        }
    }

    @Test
    void theWorkspaceFollowsTheLastRun() {
        Graph g = new Graph();
        Node x = g.ndtri(g.ndtri(g.input(DType.FLOAT32, -1)));
        Tensor large = zeros(DType.FLOAT32, 300_000);
        long before = device.memory().liveBytes();
        try (Program program = g.compile(device, List.of(x), Graph.Placement.SEPARATE)) {
            program.run(List.of(large)).getFirst().close();
            assertEquals(1_200_000, program.workspaceBytes());
            for (int length = 300; length >= 32; length--) {
                program.run(List.of(large.slice(0, 0, length))).getFirst().close();
            }
            assertEquals(128, program.workspaceBytes());
            assertTrue(device.memory().liveBytes() - before < 10_000);
        }
    }

    @Test
    void theWorkspaceReusesDeadValues() {
        Graph g = new Graph();
        Node chain = g.input(DType.FLOAT32, 1024);
        for (int i = 0; i < 10; i++) {
            chain = g.ndtri(chain);
        }
        try (Program program = g.compile(device, List.of(chain), Graph.Placement.SEPARATE)) {
            assertEquals(2 * 4096, program.workspaceBytes());
        }
    }

    @Test
    void collateGivesBothItsResults() {
        Graph g = new Graph();
        List<Node> batch = g.collate(List.of(g.input(DType.INT32, 1), g.input(DType.INT32, 2)), Collation.toLongest());
        try (Program program =
                g.compile(device, List.of(g.concat(List.of(batch.get(0), g.cast(batch.get(1), DType.INT32)), 0)))) {
            assertArrayEquals(
                    new int[] {5, 0, 6, 7, 1, 0, 1, 1},
                    program.run(List.of(ints(5), ints(6, 7))).getFirst().toIntArray());
        }
    }

    @Test
    void runsFromManyThreadsHaveTheirOwnWorkspaces() {
        Graph g = new Graph();
        Node x = g.input(DType.INT32, 500);
        try (Program program =
                g.compile(device, List.of(g.cast(g.cast(x, DType.INT64), DType.INT32)), Graph.Placement.SEPARATE)) {
            IntStream.range(0, 200).parallel().forEach(i -> {
                try (TensorScope _ = TensorScope.open()) {
                    int[] values = IntStream.range(i, i + 500).toArray();
                    assertArrayEquals(
                            values,
                            program.run(List.of(ints(values))).getFirst().toIntArray());
                }
            });
        }
    }

    @Test
    void badGraphsGetClearErrors() {
        Graph g = new Graph();
        Node x = g.input(DType.INT32, 2);
        refused("another graph", () -> g.concat(List.of(x, new Graph().input(DType.INT32, 2)), 0));
        refused("axis 1 is out of range", () -> g.concat(List.of(x), 1));
        refused("split a byte", () -> g.pad(g.cast(x, DType.FLOAT4_E2M1), Padding.lastAxisFirst(1, 1)));
        refused("is not a float", () -> g.scaled(x, 2, 0));
        refused("slice: index 3 is out of range", () -> g.slice(x, 0, 0, 3));
        refused("must name each axis", () -> g.permute(x, 0, 0));
        refused("do not make [3]", () -> g.reshape(x, 3));
        refused("no outputs", () -> g.compile(device, List.of()));
        Program program = g.compile(device, List.of(x));
        Tensor input = ints(1, 2);
        refused("input 0 is int32 [3], but the graph takes int32 [2]", () -> program.run(List.of(ints(1, 2, 3))));
        refused("input 0 is int64", () -> program.run(List.of(zeros(DType.INT64, 2))));
        refused("has 1 inputs", () -> program.run(List.of()));
        refused("overlaps input 0", () -> program.run(List.of(input), List.of(input)));
        if (device.isCuda()) {
            refused("input 0 is on cpu", () -> program.run(List.of(input.to(Device.cpu()))));
        }
        program.close();
        program.close();
        assertThrows(IllegalStateException.class, () -> program.run(List.of(input)));
    }
}
