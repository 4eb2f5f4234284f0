package dev.tilework.bench.job;

import dev.tilework.Ops;
import dev.tilework.Tensor;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Random;

/** A detector's scores, of 84 classes by many boxes, to the best class of each box or the best box of each class. */
public final class ArgmaxJob extends ViewJob {
    private static final int CLASSES = 84;

    private final int boxes;
    private final int axis;
    private final float[] scores;
    private final ByteBuffer places;

    ArgmaxJob(int boxes, int axis) {
        this.boxes = boxes;
        this.axis = axis;
        scores = floats(new Random(9), CLASSES * boxes);
        places = Job.direct((axis == 0 ? boxes : CLASSES) * Long.BYTES);
    }

    public int axis() {
        return axis;
    }

    @Override
    public List<Tensor> inputs() {
        return List.of(Tensor.viewOf(scores, CLASSES, boxes));
    }

    @Override
    public List<Tensor> apply(List<Tensor> inputs, List<Tensor> out) {
        return List.of(
                out == null
                        ? Ops.argmax(inputs.getFirst(), axis)
                        : Ops.argmax(inputs.getFirst(), axis, out.getFirst()));
    }

    /** Both loops read the scores in order. Neither looks for NaN. */
    @Override
    public List<ByteBuffer> byHand() {
        places.asLongBuffer().put(axis == 0 ? bestClasses() : bestBoxes());
        return List.of(places);
    }

    private long[] bestClasses() {
        float[] best = Arrays.copyOf(scores, boxes);
        long[] classes = new long[boxes];
        for (int row = 1; row < CLASSES; row++) {
            for (int box = 0; box < boxes; box++) {
                float score = scores[row * boxes + box];
                if (score > best[box]) {
                    best[box] = score;
                    classes[box] = row;
                }
            }
        }
        return classes;
    }

    private long[] bestBoxes() {
        long[] winners = new long[CLASSES];
        for (int row = 0; row < CLASSES; row++) {
            float best = scores[row * boxes];
            for (int box = 1; box < boxes; box++) {
                if (scores[row * boxes + box] > best) {
                    best = scores[row * boxes + box];
                    winners[row] = box;
                }
            }
        }
        return winners;
    }

    @Override
    public long bytesTouched() {
        return (long) scores.length * Float.BYTES + places.capacity();
    }

    @Override
    public Map<String, Object> facts() {
        return Map.of("scores", List.of(CLASSES, boxes), "axis", axis);
    }
}
