package dev.tilework.conformance;

import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;

import dev.tilework.Batch;
import dev.tilework.Collation;
import dev.tilework.DType;
import dev.tilework.Device;
import dev.tilework.Ops;
import dev.tilework.Padding;
import dev.tilework.Scalar;
import dev.tilework.Tensor;
import dev.tilework.TensorLayout;
import dev.tilework.graph.Graph;
import dev.tilework.graph.Node;
import dev.tilework.graph.Program;
import dev.tilework.internal.layout.Shapes;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.function.BiFunction;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** Every op on converted views: it gives the bits of the steps made one by one, in one pass and with no temporary. */
@Tag("loops")
class FusionTest extends OnDevice {
    private static long elements(Cases cases) {
        return cases.pick(60, 3000, 20_000);
    }

    /** The op takes its inputs, and an output or null. */
    private void check(Cases cases, List<DrawnViews.Drawn> inputs, BiFunction<List<Tensor>, Tensor, Tensor> op) {
        Tensor expected =
                op.apply(inputs.stream().map(DrawnViews.Drawn::stepwise).toList(), null);
        List<Tensor> views = inputs.stream().map(DrawnViews.Drawn::view).toList();
        Tensor out = cases.oneIn(2)
                ? null
                : cases.target(expected.dtype(), expected.shape()).view();
        int before = ran.size();
        Tensor fused = op.apply(views, out);
        assertEquals(1, ran.size() - before, "passes");
        DrawnViews.assertSameValues(expected, fused);
    }

    @Test
    void copiesAndCasts() {
        Cases.forSeeds(device, 200, cases -> {
            DrawnViews draw = new DrawnViews(cases);
            DrawnViews.Drawn input =
                    draw.draw(draw.dtype(), cases.shape(cases.pick(0, 1, 2, 2, 3, 4), elements(cases)));
            if (input.view().rank() > 1 && cases.oneIn(2)) {
                int[] axes = IntStream.range(0, input.view().rank())
                        .map(axis -> axis - 1)
                        .toArray();
                input = input.both(tensor -> tensor.permute(axes));
            }
            DType to = draw.dtype();
            check(
                    cases,
                    List.of(input),
                    (in, out) -> out == null ? Ops.cast(in.getFirst(), to) : Ops.cast(in.getFirst(), to, out));
            DrawnViews.assertSameValues(input.stepwise(), input.view().copy());
            DrawnViews.assertSameValues(input.stepwise(), input.view().to(Device.cpu()));
            DrawnViews.assertSameValues(
                    input.stepwise().reshape(-1),
                    input.view().reshape(input.view().size()));
            Tensor flat = cases.target(
                            input.view().dtype(), new long[] {1, input.view().size()})
                    .view();
            DrawnViews.assertSameValues(Ops.flatten(input.stepwise(), 0), Ops.flatten(input.view(), 0, flat));
        });
        assertRan("Passes RowLoop", "dense_convert_32 dense_convert_64 sheet_convert_32 sheet_convert_64");
    }

    @Test
    void joins() {
        Cases.forSeeds(device, 150, cases -> {
            DrawnViews draw = new DrawnViews(cases);
            DType dtype = draw.dtype();
            boolean stack = cases.oneIn(3);
            int count = cases.pick(1, 2, 3, 5, 40);
            long[] shape = cases.shape(cases.pick(1, 2, 2, 3), elements(cases) / count);
            int axis = cases.oneIn(2) ? -1 : cases.random.nextInt(shape.length);
            List<DrawnViews.Drawn> inputs = new ArrayList<>();
            for (int i = 0; i < count; i++) {
                long[] own = shape.clone();
                int at = Math.floorMod(axis, shape.length);
                own[at] = stack ? shape[at] : cases.random.nextLong(2 * shape[at] + 2);
                inputs.add(draw.draw(dtype, own));
            }
            check(
                    cases,
                    inputs,
                    (in, out) -> stack
                            ? out == null ? Ops.stack(in, axis) : Ops.stack(in, axis, out)
                            : out == null ? Ops.concat(in, axis) : Ops.concat(in, axis, out));
        });
        assertRan("Interleaver Passes RowLoop", "sheet_convert_32 sheet_convert_64");
    }

    @Test
    void pads() {
        Cases.forSeeds(device, 120, cases -> {
            DrawnViews draw = new DrawnViews(cases);
            long[] shape = Arrays.stream(cases.shape(cases.pick(1, 2, 3), elements(cases) / 8))
                    .map(dim -> dim + 3)
                    .toArray();
            Padding.Mode mode = cases.oneIn(2) ? Padding.Mode.CONSTANT : Padding.Mode.values()[cases.random.nextInt(4)];
            Padding padding = Padding.lastAxisFirst(
                            cases.random.longs(2L * shape.length, -1, 5).toArray())
                    .withMode(mode);
            Scalar one = Scalar.of(1);
            check(
                    cases,
                    List.of(draw.draw(draw.dtype(), shape)),
                    (in, out) -> mode == Padding.Mode.CONSTANT
                            ? out == null
                                    ? Ops.pad(in.getFirst(), padding, one)
                                    : Ops.pad(in.getFirst(), padding, one, out)
                            : out == null ? Ops.pad(in.getFirst(), padding) : Ops.pad(in.getFirst(), padding, out));
        });
    }

    @Test
    void batches() {
        Cases.forSeeds(device, 80, cases -> {
            DrawnViews draw = new DrawnViews(cases);
            DType dtype = draw.dtype();
            boolean casts = cases.oneIn(2);
            int rank = cases.pick(1, 2, 3);
            List<DrawnViews.Drawn> items = new ArrayList<>();
            for (int i = cases.pick(1, 3, 9); i > 0; i--) {
                items.add(draw.draw(
                        casts ? draw.dtype() : dtype,
                        cases.random.longs(rank, 0, rank == 3 ? 12 : 60).toArray()));
            }
            Collation sized = Collation.toShape(Shapes.with(
                            cases.random.longs(rank, -1, 14).toArray(),
                            cases.random.nextInt(rank),
                            cases.random.nextInt(14)))
                    .centred()
                    .truncateOn(Collation.Side.LEFT)
                    .withValue(Scalar.of(1));
            Collation how = casts ? sized.as(dtype) : sized;
            check(cases, items, (in, out) -> out == null ? Ops.padAndStack(in, how) : Ops.padAndStack(in, how, out));
            Batch stepwise = Ops.collate(
                    items.stream().map(item -> Ops.cast(item.stepwise(), dtype)).toList(), sized);
            Batch fused = Ops.collate(items.stream().map(DrawnViews.Drawn::view).toList(), how);
            DrawnViews.assertSameValues(stepwise.values(), fused.values());
            DrawnViews.assertSameValues(stepwise.mask(), fused.mask());
        });
    }

    @Test
    void ndtri() {
        Cases.forSeeds(device, 80, cases -> {
            DType dtype = List.of(DType.FLOAT16, DType.BFLOAT16, DType.FLOAT32, DType.FLOAT64)
                    .get(cases.random.nextInt(4));
            Tensor bytes = cases.sample(DType.UINT8, cases.shape(cases.pick(0, 1, 2), elements(cases)), true)
                    .view();
            Tensor view = bytes.as(dtype).scaled(1 / 254.5, 0);
            List<DrawnViews.Drawn> input = List.of(
                    cases.oneIn(2)
                            ? new DrawnViews.Drawn(view, view.copy())
                            : new DrawnViews(cases).draw(dtype, bytes.shape()));
            check(cases, input, (in, out) -> out == null ? Ops.ndtri(in.getFirst()) : Ops.ndtri(in.getFirst(), out));
            double mean = cases.random.nextDouble(-5, 5);
            check(
                    cases,
                    input,
                    (in, out) -> out == null
                            ? Ops.ndtri(in.getFirst(), mean, 0.3)
                            : Ops.ndtri(in.getFirst(), mean, 0.3, out));
            Tensor p = input.getFirst().stepwise().copy();
            DrawnViews.assertSameValues(Ops.ndtri(p).scaled(0.3, mean).copy(), Ops.ndtri(p, mean, 0.3, p));
        });
    }

    @Test
    void layoutsProductsAndGraphs() {
        Cases.forSeeds(device, 40, cases -> {
            DrawnViews draw = new DrawnViews(cases);
            DType dtype = cases.oneIn(2) ? DType.FLOAT32 : DType.FLOAT16;
            long[] shape = {cases.pick(1, 5, 33), cases.pick(1, 16, 70)};
            DrawnViews.Drawn input = draw.draw(dtype, shape);
            TensorLayout nz = TensorLayout.fractalNz(cases.pick(2, 16));
            DrawnViews.assertSameValues(
                    input.stepwise(), input.view().toLayout(nz).toLayout(TensorLayout.PLAIN));
            DrawnViews.assertSameValues(
                    input.stepwise().select(1, -1), Ops.unstack(input.view(), 1).getLast());
            DrawnViews.assertSameValues(
                    input.stepwise().slice(0, 1, shape[0]),
                    Ops.split(input.view(), 0, 1, shape[0] - 1).getLast());

            Graph graph = new Graph();
            Node x = graph.input(dtype, shape);
            List<Node> outputs = List.of(
                    x,
                    graph.concat(List.of(graph.flatten(x, 0), graph.flatten(graph.ndtri(x), 0)), 1),
                    graph.pad(x, Padding.lastAxisFirst(1, 2)));
            try (Program program = graph.compile(device, outputs)) {
                List<Tensor> expected = program.run(List.of(input.stepwise()));
                List<Tensor> fused = program.run(List.of(input.view()));
                IntStream.range(0, 3).forEach(i -> DrawnViews.assertSameValues(expected.get(i), fused.get(i)));
            }
        });
        if (!device.isCuda() || Boolean.getBoolean("tilework.test.hasCublas")) {
            Tensor halves = ints(2, 4, 6, 8).reshape(2, 2).as(DType.FLOAT32).scaled(0.5, 0);
            assertArrayEquals(
                    new float[] {7, 10, 15, 22}, Ops.matmul(halves, halves).toFloatArray());
        }
    }

    @Test
    void fourBitElementsAreReadAtAnyPosition() {
        Cases.forSeeds(device, 30, cases -> {
            DType packed = cases.oneIn(2) ? DType.FLOAT4_E2M1 : DType.FLOAT4_E1M2;
            byte[] bytes = new byte[6 * cases.pick(1, 7, 300)];
            cases.random.nextBytes(bytes);
            Tensor source = Tensor.of(bytes, packed, bytes.length / 3, 6).to(device);
            DrawnViews.Drawn wide = new DrawnViews.Drawn(source.as(DType.FLOAT32), Ops.cast(source, DType.FLOAT32))
                    .both(tensor -> tensor.slice(1, 1, 4).flip(1).permute(1, 0));
            DrawnViews.assertSameValues(wide.stepwise(), wide.view());
            assertArrayEquals(
                    Ops.cast(wide.stepwise(), packed).toByteArray(),
                    wide.view().as(packed).copy().toByteArray());
        });
    }
}
