package dev.tilework.bench.job;

import dev.tilework.Batch;
import dev.tilework.Collation;
import dev.tilework.Ops;
import dev.tilework.Tensor;
import java.nio.ByteBuffer;
import java.nio.LongBuffer;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.IntStream;

/** An Arrow list of 0 to 100 int64 ids a row to each row's latest 50, padded, and a bool mask. */
public final class HistoryJob extends ViewJob {
    public static final int LENGTH = 50;

    private static final Collation LATEST = Collation.toLength(LENGTH).truncateOn(Collation.Side.LEFT);

    private final int[] offsets;
    private final long[] values;
    private final ByteBuffer ids;
    private final ByteBuffer mask;

    HistoryJob(int rows) {
        Random random = new Random(6);
        offsets = new int[rows + 1];
        for (int row = 0; row < rows; row++) {
            offsets[row + 1] = offsets[row] + random.nextInt(2 * LENGTH + 1);
        }
        values = random.longs(offsets[rows], 1, 1_000_000).toArray();
        ids = Job.direct(rows * LENGTH * Long.BYTES);
        mask = Job.direct(rows * LENGTH);
    }

    @Override
    public List<Tensor> inputs() {
        return List.of(Tensor.viewOf(values), Tensor.viewOf(offsets));
    }

    @Override
    public List<Tensor> apply(List<Tensor> inputs, List<Tensor> out) {
        Batch batch = out == null
                ? Ops.collate(inputs.getFirst(), inputs.getLast(), LATEST)
                : Ops.collate(inputs.getFirst(), inputs.getLast(), LATEST, new Batch(out.getFirst(), out.getLast()));
        return List.of(batch.values(), batch.mask());
    }

    @Override
    public List<ByteBuffer> byHand() {
        LongBuffer toIds = ids.asLongBuffer();
        long[] zeros = new long[LENGTH];
        byte[] edge = new byte[2 * LENGTH];
        Arrays.fill(edge, 0, LENGTH, (byte) 1);
        for (int row = 0; row < offsets.length - 1; row++) {
            int kept = kept(row);
            toIds.put(values, offsets[row + 1] - kept, kept).put(zeros, 0, LENGTH - kept);
            mask.put(row * LENGTH, edge, LENGTH - kept, LENGTH);
        }
        return List.of(ids, mask);
    }

    private int kept(int row) {
        return Math.min(offsets[row + 1] - offsets[row], LENGTH);
    }

    @Override
    public long bytesTouched() {
        long kept = IntStream.range(0, offsets.length - 1).map(this::kept).sum();
        return kept * Long.BYTES + (long) offsets.length * Integer.BYTES + ids.capacity() + mask.capacity();
    }

    @Override
    public Map<String, Object> facts() {
        return Map.of("rows", offsets.length - 1, "latest", LENGTH);
    }
}
