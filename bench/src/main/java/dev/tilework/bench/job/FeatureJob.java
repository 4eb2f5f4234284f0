package dev.tilework.bench.job;

import dev.tilework.DType;
import dev.tilework.Device;
import dev.tilework.Ops;
import dev.tilework.Tensor;
import dev.tilework.examples.Features;
import dev.tilework.graph.Graph;
import dev.tilework.graph.Node;
import dev.tilework.graph.Program;
import java.nio.ByteBuffer;
import java.nio.FloatBuffer;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Random;
import java.util.function.Supplier;

/** Float, int and double columns, some scaled, to one float32 matrix. */
final class FeatureJob implements Job {
    private static final float[] MEAN = {500, 40, 7, 1200};
    private static final float[] INVERSE_STD = {
        (float) (1.0 / 290), (float) (1.0 / 25), (float) (1.0 / 3), (float) (1.0 / 700)
    };

    private final Features features;
    private final ByteBuffer matrix;

    /** Views that are made once, as a server would for its small batches; or null. They hold no memory. */
    private final List<Tensor> columns;

    FeatureJob(int rows, boolean keepsViews) {
        Random random = new Random(3);
        float[] embeddings = new float[rows * Features.EMBEDDING];
        for (int i = 0; i < embeddings.length; i++) {
            embeddings[i] = random.nextFloat();
        }
        features = new Features(
                embeddings,
                random.ints((long) rows * Features.COUNTS, 0, 2000).toArray(),
                random.doubles(rows, 0, 1e5).toArray(),
                random.ints(rows, 0, 100).toArray());
        matrix = Job.direct(rows * Features.WIDTH * Float.BYTES);
        columns = keepsViews ? features.columns(Device.cpu()) : null;
    }

    @Override
    public List<Tensor> run(Device device) {
        return List.of(columns == null || device.isCuda() ? features.matrix(device) : Ops.concat(columns, 1));
    }

    @Override
    public Optional<Runnable> intoKeptOutput() {
        Tensor out = Tensor.viewOf(Job.direct(matrix.capacity()), DType.FLOAT32, features.rows(), Features.WIDTH);
        if (columns == null) {
            return Optional.of(() -> Ops.concat(features.columns(Device.cpu()), 1, out));
        }
        // It has no workspace, so there is nothing to close.
        Graph graph = new Graph();
        List<Node> inputs = columns.stream()
                .map(column -> graph.input(column.dtype(), column.shape()))
                .toList();
        Program program = graph.compile(Device.cpu(), List.of(graph.concat(inputs, 1)));
        List<Tensor> outputs = List.of(out);
        return Optional.of(() -> program.run(columns, outputs));
    }

    @Override
    public Optional<Supplier<Tensor>> resident(Device device) {
        List<Tensor> there = features.columns(device);
        return Optional.of(() -> Ops.concat(there, 1));
    }

    @Override
    public List<ByteBuffer> byHand() {
        FloatBuffer out = matrix.asFloatBuffer();
        for (int row = 0, at = 0; row < features.rows(); row++) {
            out.put(at, features.embeddings(), row * Features.EMBEDDING, Features.EMBEDDING);
            at += Features.EMBEDDING;
            for (int i = 0; i < Features.COUNTS; i++) {
                out.put(at++, (features.counts()[row * Features.COUNTS + i] - MEAN[i]) * INVERSE_STD[i]);
            }
            out.put(at++, (float) (features.prices()[row] * 0.01));
            out.put(at++, (float) features.ages()[row]);
        }
        return List.of(matrix);
    }

    @Override
    public Map<String, Object> facts() {
        return Map.of("rows", features.rows());
    }
}
