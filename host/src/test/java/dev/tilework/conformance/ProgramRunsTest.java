package dev.tilework.conformance;

import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertNull;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;
import static org.junit.jupiter.api.Assumptions.assumeFalse;

import dev.tilework.DType;
import dev.tilework.Padding;
import dev.tilework.Scalar;
import dev.tilework.Tensor;
import dev.tilework.graph.Graph;
import dev.tilework.graph.Node;
import dev.tilework.graph.Program;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.lang.ref.WeakReference;
import java.nio.IntBuffer;
import java.util.AbstractList;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** A program remembers the tensors of its last run. All that can change about them must still be seen. */
@Tag("lifetimes")
class ProgramRunsTest extends OnDevice {
    /** Two launches, with a workspace between them. */
    private Program doubling() {
        Graph g = new Graph();
        Node wide = g.cast(g.input(DType.INT32, -1), DType.FLOAT32);
        return g.compile(device, List.of(g.scaled(wide, 2, 0)), Graph.Placement.SEPARATE);
    }

    @Test
    void eachRunSeesTheTensorsThatAListHasNow() {
        List<Tensor> in = new ArrayList<>(List.of(ints(1, 2)));
        List<Tensor> out = new ArrayList<>(List.of(zeros(DType.FLOAT32, 2)));
        try (Program program = doubling()) {
            assertArrayEquals(
                    new float[] {2, 4}, program.run(in, out).getFirst().toFloatArray());
            in.set(0, ints(3, 4).flip(0));
            assertArrayEquals(
                    new float[] {8, 6}, program.run(in, out).getFirst().toFloatArray());
            out.set(0, zeros(DType.FLOAT32, 3));
            for (int twice = 0; twice < 2; twice++) {
                refused("out is float32 [3], but the result is float32 [2]", () -> program.run(in, out));
            }
            in.set(0, ints(1, 2, 3).as(DType.FLOAT32).scaled(3, 0).as(DType.INT32));
            assertArrayEquals(
                    new float[] {6, 12, 18}, program.run(in, out).getFirst().toFloatArray());
            in.set(0, ints(1, 2, 3).as(DType.FLOAT32).scaled(2, 1).as(DType.INT32));
            assertArrayEquals(
                    new float[] {6, 10, 14}, program.run(in, out).getFirst().toFloatArray());
            in.getFirst().close();
            assertThrows(IllegalStateException.class, () -> program.run(in, out));
        }
    }

    /** From its second run on, the CPU repeats a recording of a small program's innermost calls. */
    @Test
    void repeatedRunsSeeNewValues() {
        Cases.forSeeds(device, 60, cases -> {
            long[] shape = {cases.pick(1, 1, 3), cases.pick(1, 2, 7, 16), 0};
            DType dtype = cases.oneIn(3) ? DType.UINT8 : cases.oneIn(2) ? DType.BFLOAT16 : DType.FLOAT32;
            Graph g = new Graph();
            List<Node> columns = new ArrayList<>();
            List<Tensor> inputs = new ArrayList<>();
            for (int i = 0; i < 3; i++) {
                shape[2] = cases.pick(1, 1, 3, 20, 70);
                inputs.add(cases.target(cases.oneIn(2) ? DType.UINT8 : DType.INT32, shape)
                        .view());
                Node column = g.input(inputs.getLast().dtype(), shape);
                double[] factors = cases.random.doubles(shape[i]).toArray();
                columns.add(g.cast(
                        cases.oneIn(2) ? column : g.scaled(g.cast(column, DType.FLOAT32), i, factors, factors), dtype));
            }
            List<Node> row =
                    List.of(g.pad(g.concat(columns, 2), Padding.lastAxisFirst(cases.pick(0, 2), 0), Scalar.of(3)));
            try (Program program = g.compile(device, row);
                    Program other = g.compile(device, row, Graph.Placement.SEPARATE)) {
                List<Tensor> out =
                        List.of(cases.target(dtype, row.getFirst().shape()).view());
                for (int run = 0; run < 4; run++) {
                    for (Tensor input : inputs) {
                        int[] values = cases.random.ints(input.size(), 0, 200).toArray();
                        input.copyFrom(Tensor.of(values, input.shape()).as(input.dtype()));
                    }
                    DrawnViews.assertSameValues(
                            other.run(inputs).getFirst(),
                            program.run(inputs, out).getFirst());
                }
            }
        });
    }

    @Test
    void memoryThatMovesOrIsFreedBetweenRunsIsNoticed() {
        assumeFalse(device.isCuda());
        List<Tensor> in = List.of(ints(1, 2));
        List<Tensor> out = List.of(zeros(DType.FLOAT32, 2));
        try (Program program = doubling()) {
            program.run(in, out);
            // With no native access, a small tensor moves when it first shows its segment.
            in.getFirst().segment().set(ValueLayout.JAVA_INT, 0, 5);
            MemorySegment result = out.getFirst().segment();
            program.run(in, out);
            assertEquals(10, result.get(ValueLayout.JAVA_FLOAT, 0));
            List<Tensor> borrowed;
            try (Arena arena = Arena.ofConfined()) {
                borrowed = List.of(Tensor.wrap(arena.allocate(8, 4), DType.INT32, 2));
                program.run(borrowed, out);
            }
            assertThrows(IllegalStateException.class, () -> program.run(borrowed, out));
        }
    }

    @Test
    void aProgramKeepsNoTensorFromTheCollector() {
        assumeFalse(device.isCuda());
        try (Program program = doubling()) {
            WeakReference<int[]> values = runOnce(program);
            System.gc();
            assertNull(values.get());
        }
    }

    private static WeakReference<int[]> runOnce(Program program) {
        int[] values = new int[4];
        program.run(List.of(Tensor.viewOf(values)), List.of(Tensor.viewOf(new float[4])));
        return new WeakReference<>(values);
    }

    @Test
    void aRunThatIsHeldUpHoldsUpOnlyTheClose() throws Exception {
        Tensor input = ints(1, 2);
        CountDownLatch begun = new CountDownLatch(1);
        CountDownLatch released = new CountDownLatch(1);
        List<Tensor> slow = new AbstractList<>() {
            @Override
            public Tensor get(int index) {
                begun.countDown();
                try {
                    assertTrue(released.await(1, TimeUnit.MINUTES));
                } catch (InterruptedException e) {
                    throw new AssertionError(e);
                }
                return input;
            }

            @Override
            public int size() {
                return 1;
            }
        };
        Program program = doubling();
        List<Tensor> out = List.of(zeros(DType.FLOAT32, 2));
        try (ExecutorService threads = Executors.newCachedThreadPool()) {
            Future<List<Tensor>> first = threads.submit(() -> program.run(slow, out));
            begun.await();
            assertArrayEquals(
                    new float[] {6}, program.run(List.of(ints(3))).getFirst().toFloatArray());
            Future<?> closing = threads.submit(program::close);
            released.countDown();
            closing.get();
            assertArrayEquals(new float[] {2, 4}, first.get().getFirst().toFloatArray());
        }
    }

    private Program copies(int count, long... shape) {
        Graph g = new Graph();
        return g.compile(device, Collections.nCopies(count, g.input(DType.INT32, shape)));
    }

    /** So many outputs are sorted, and not compared pair by pair. */
    @Test
    void manyOutputsAreRefusedExactlyIfTheyShareAnElement() {
        Cases.forSeeds(device, 60, cases -> {
            int count = 20;
            int width = cases.pick(1, 2);
            long pitch = cases.pick(width, 45, 90);
            Tensor memory = zeros(DType.INT32, 600);
            Set<Long> taken = new HashSet<>();
            List<Tensor> views = new ArrayList<>();
            for (int i = 0; i <= count; i++) {
                long start = cases.oneIn(25) ? cases.random.nextInt(400) : (pitch == width ? 3L : 1L) * i * width;
                views.add(memory.strided(start, new long[] {3, width}, new long[] {pitch, 1}));
                LongStream.range(0, 3L * width).forEach(at -> taken.add(start + at / width * pitch + at % width));
            }
            Collections.shuffle(views, cases.random);
            try (Program program = copies(count, 3, width)) {
                Runnable run = () -> program.run(views.subList(0, 1), views.subList(1, count + 1));
                if (taken.size() < 3 * width * (count + 1)) {
                    refused("overlaps", run::run);
                } else {
                    views.getFirst().copyFrom(IntStream.range(1, 3 * width + 1).toArray());
                    run.run();
                    assertArrayEquals(
                            views.getFirst().toIntArray(), views.getLast().toIntArray());
                }
            }
        });
    }

    @Test
    void aReadOnlyViewOfAnOutputsArrayIsAnOverlap() {
        assumeFalse(device.isCuda());
        List<int[]> arrays = Stream.generate(() -> new int[2]).limit(30).toList();
        Tensor input = Tensor.viewOf(IntBuffer.wrap(arrays.get(17)).asReadOnlyBuffer());
        try (Program program = copies(30, 2)) {
            refused(
                    "out 17 overlaps input 0",
                    () -> program.run(
                            List.of(input), arrays.stream().map(Tensor::viewOf).toList()));
        }
    }
}
