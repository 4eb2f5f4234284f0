package dev.tilework.bench;

import com.sun.management.ThreadMXBean;
import dev.tilework.DType;
import dev.tilework.Device;
import dev.tilework.Ops;
import dev.tilework.Tensor;
import dev.tilework.graph.Graph;
import dev.tilework.graph.Node;
import dev.tilework.graph.Program;
import java.lang.management.ManagementFactory;
import java.util.Arrays;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;

/** What a warm run of a program costs beyond its data: on a few rows, on several threads, and with many outputs. */
public final class ProgramCalls {
    public static final List<String> NAMES = List.of("graph_small", "graph_shared", "graph_outputs");

    private static final int ROWS = 16;
    private static final int FLOATS = 16;
    private static final int COUNTS = 4;
    private static final int WIDTH = FLOATS + COUNTS + 1;
    private static final int RUNS = 100_000;

    private final float[] floats = new float[ROWS * FLOATS];
    private final int[] counts = new Random(1).ints(ROWS * COUNTS, 0, 2000).toArray();
    private final double[] prices = new Random(2).doubles(ROWS).toArray();
    private final float[] matrix = new float[ROWS * WIDTH];
    private final List<Tensor> inputs = List.of(
            Tensor.viewOf(floats, ROWS, FLOATS), Tensor.viewOf(counts, ROWS, COUNTS), Tensor.viewOf(prices, ROWS, 1));
    private final List<Tensor> outputs = List.of(Tensor.viewOf(matrix, ROWS, WIDTH));

    private ProgramCalls() {
        for (int i = 0; i < floats.length; i++) {
            floats[i] = i;
        }
    }

    public static Map<String, Object> run(String name, boolean quick) {
        Map<String, Object> report = new LinkedHashMap<>(Map.of("name", name, "op", "graph", "template", "-"));
        Stopwatch watch = new Stopwatch(Device.cpu(), quick);
        try (Program program = threeColumns()) {
            switch (name) {
                case "graph_small" -> new ProgramCalls().besideLoop(program, watch, report);
                case "graph_shared" -> shared(program, watch, report);
                default -> manyOutputs(watch, report);
            }
        }
        return report;
    }

    private static Program threeColumns() {
        Graph g = new Graph();
        List<Node> columns = List.of(
                g.input(DType.FLOAT32, -1, FLOATS),
                g.scaled(g.cast(g.input(DType.INT32, -1, COUNTS), DType.FLOAT32), 0.5, 0),
                g.cast(g.input(DType.FLOAT64, -1, 1), DType.FLOAT32));
        return g.compile(Device.cpu(), List.of(g.concat(columns, 1)));
    }

    private void byHand() {
        for (int row = 0; row < ROWS; row++) {
            System.arraycopy(floats, row * FLOATS, matrix, row * WIDTH, FLOATS);
            for (int i = 0; i < COUNTS; i++) {
                matrix[row * WIDTH + FLOATS + i] = counts[row * COUNTS + i] * 0.5f;
            }
            matrix[row * WIDTH + FLOATS + COUNTS] = (float) prices[row];
        }
    }

    private void repeat(Program program) {
        for (int run = 0; run < RUNS; run++) {
            program.run(inputs, outputs);
        }
    }

    private void besideLoop(Program program, Stopwatch watch, Map<String, Object> report) {
        List<Stopwatch.Timing> timings = watch.time(true, List.of(() -> program.run(inputs, outputs), this::byHand));
        float[] expected = matrix.clone();
        Arrays.fill(matrix, 0);
        ThreadMXBean threads = (ThreadMXBean) ManagementFactory.getThreadMXBean();
        long before = threads.getCurrentThreadAllocatedBytes();
        repeat(program);
        report.put("garbageBytes", (double) (threads.getCurrentThreadAllocatedBytes() - before) / RUNS);
        if (!Arrays.equals(expected, matrix)) {
            throw new IllegalStateException("graph_small differs from its hand loop");
        }
        report.put("checked", true);
        report.put("millis", timings.getFirst().millis());
        report.put("handMillis", timings.getLast().millis());
    }

    /** Two threads, each with tensors of its own. */
    private static void shared(Program program, Stopwatch watch, Map<String, Object> report) {
        List<ProgramCalls> both = List.of(new ProgramCalls(), new ProgramCalls());
        List<Stopwatch.Timing> timings = watch.time(
                true,
                List.of(
                        () -> both.parallelStream().forEach(calls -> calls.repeat(program)),
                        () -> both.forEach(calls -> calls.repeat(program))));
        report.put("millis", timings.getFirst().millis());
        report.put("oneThreadMillis", timings.getLast().millis());
    }

    /** Each run has other outputs than the last, so they are checked again. They are the columns of one matrix. */
    private static void manyOutputs(Stopwatch watch, Map<String, Object> report) {
        try (Program many = copies(30_000);
                Program fewer = copies(3000)) {
            List<Stopwatch.Timing> timings =
                    watch.time(true, List.of(intoColumns(many, 30_000), intoColumns(fewer, 3000)));
            report.put("millis", timings.getFirst().millis() / 2);
            report.put("tenthMillis", timings.getLast().millis() / 2);
        }
    }

    private static Program copies(int count) {
        Graph g = new Graph();
        return g.compile(Device.cpu(), Collections.nCopies(count, g.input(DType.FLOAT32, 4)));
    }

    private static Runnable intoColumns(Program program, int count) {
        List<Tensor> input = List.of(Tensor.viewOf(new float[4]));
        List<Tensor> first = Ops.unstack(Tensor.viewOf(new float[4 * count], 4, count), 1);
        List<Tensor> second = Ops.unstack(Tensor.viewOf(new float[4 * count], 4, count), 1);
        return () -> {
            program.run(input, first);
            program.run(input, second);
        };
    }
}
