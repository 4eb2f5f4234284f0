package dev.tilework.bench.job;

import dev.tilework.Ops;
import dev.tilework.Pooling;
import dev.tilework.Tensor;
import java.nio.ByteBuffer;
import java.nio.FloatBuffer;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.LongStream;

/** A text model's hidden state, of 128 positions by 384, to each sentence's masked mean at length 1. */
public final class PoolingJob extends ViewJob {
    private static final int LENGTH = 128;
    private static final int WIDTH = 384;

    private final int items;
    private final float[] hidden;
    private final long[] mask;
    private final ByteBuffer embeddings;

    PoolingJob(int items) {
        this.items = items;
        Random random = new Random(8);
        hidden = floats(random, items * LENGTH * WIDTH);
        mask = new long[items * LENGTH];
        for (int item = 0; item < items; item++) {
            Arrays.fill(mask, item * LENGTH, item * LENGTH + random.nextInt(LENGTH / 2, LENGTH + 1), 1);
        }
        embeddings = Job.direct(items * WIDTH * Float.BYTES);
    }

    @Override
    public List<Tensor> inputs() {
        return List.of(Tensor.viewOf(hidden, items, LENGTH, WIDTH), Tensor.viewOf(mask, items, LENGTH));
    }

    @Override
    public List<Tensor> apply(List<Tensor> inputs, List<Tensor> out) {
        Tensor means = out == null
                ? Ops.pool(inputs.getFirst(), inputs.getLast(), Pooling.MEAN)
                : Ops.pool(inputs.getFirst(), inputs.getLast(), Pooling.MEAN, out.getFirst());
        return List.of(Ops.l2Normalize(means, 1, means));
    }

    /** The JIT vectorises the sum only if it reads both arrays at one index, so each row is copied first. */
    @Override
    public List<ByteBuffer> byHand() {
        FloatBuffer out = embeddings.asFloatBuffer();
        float[] sums = new float[WIDTH];
        float[] row = new float[WIDTH];
        for (int item = 0; item < items; item++) {
            Arrays.fill(sums, 0);
            for (int position = item * LENGTH; position < (item + 1) * LENGTH; position++) {
                if (mask[position] != 0) {
                    System.arraycopy(hidden, position * WIDTH, row, 0, WIDTH);
                    for (int i = 0; i < WIDTH; i++) {
                        sums[i] += row[i];
                    }
                }
            }
            float squares = 0;
            for (float sum : sums) {
                squares += sum * sum;
            }
            float factor = (float) (1 / Math.sqrt(squares));
            for (int i = 0; i < WIDTH; i++) {
                sums[i] *= factor;
            }
            out.put(sums);
        }
        return List.of(embeddings);
    }

    /** The hand loop sums in float32. */
    @Override
    public double tolerance() {
        return 1e-7;
    }

    @Override
    public long bytesTouched() {
        return LongStream.of(mask).sum() * WIDTH * Float.BYTES
                + (long) mask.length * Long.BYTES
                + embeddings.capacity();
    }

    @Override
    public Map<String, Object> facts() {
        return Map.of("hidden", List.of(items, LENGTH, WIDTH));
    }
}
