package dev.tilework.bench.job;

import dev.tilework.Batch;
import dev.tilework.DType;
import dev.tilework.Device;
import dev.tilework.Ops;
import dev.tilework.Tensor;
import dev.tilework.examples.Tokens;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.LongBuffer;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Random;
import java.util.stream.Stream;

/** Lists of 8 to 160 ids to capped int64 ids, which keep their last, and a mask. Every batch has other lengths, so no cached plan serves it. */
final class TokenJob implements Job {
    private static final int SENTENCES = 32;

    private final int[][][] batches = new int[512][SENTENCES][];
    private final ByteBuffer ids = Job.direct(SENTENCES * Tokens.MAX_LENGTH * Long.BYTES);
    private final ByteBuffer mask = Job.direct(ids.capacity());
    private int next;
    private int nextByHand;

    TokenJob() {
        Random random = new Random(2);
        for (int[][] batch : batches) {
            Arrays.setAll(
                    batch, _ -> random.ints(random.nextInt(8, 161), 2, 50_000).toArray());
        }
    }

    @Override
    public List<Tensor> run(Device device) {
        next = (next + 1) % batches.length;
        Batch batch = Tokens.batch(batches[next], device);
        return List.of(batch.values(), batch.mask());
    }

    /** A batch's length is known before the call, so there is a view of the same two buffers for each. */
    @Override
    public Optional<Runnable> intoKeptOutput() {
        List<ByteBuffer> buffers = List.of(Job.direct(ids.capacity()), Job.direct(ids.capacity()));
        Batch[] outs = new Batch[Tokens.MAX_LENGTH + 1];
        for (int length = 0; length < outs.length; length++) {
            int bytes = SENTENCES * length * Long.BYTES;
            outs[length] = new Batch(
                    Tensor.viewOf(
                            buffers.getFirst().slice(0, bytes).order(ByteOrder.nativeOrder()),
                            DType.INT64,
                            SENTENCES,
                            length),
                    Tensor.viewOf(
                            buffers.getLast().slice(0, bytes).order(ByteOrder.nativeOrder()),
                            DType.INT64,
                            SENTENCES,
                            length));
        }
        return Optional.of(() -> {
            next = (next + 1) % batches.length;
            Ops.collate(batches[next], Tokens.COLLATION, outs[lengthOf(batches[next])]);
        });
    }

    private static int lengthOf(int[][] sentences) {
        int length = 0;
        for (int[] sentence : sentences) {
            length = Math.max(length, Math.min(unpadded(sentence), Tokens.MAX_LENGTH));
        }
        return length;
    }

    private static int unpadded(int[] sentence) {
        int length = sentence.length;
        while (length > 0 && sentence[length - 1] == Tokens.PAD_TOKEN) {
            length--;
        }
        return length;
    }

    @Override
    public List<ByteBuffer> byHand() {
        nextByHand = (nextByHand + 1) % batches.length;
        int length = lengthOf(batches[nextByHand]);
        LongBuffer toIds = ids.clear().asLongBuffer();
        LongBuffer toMask = mask.clear().asLongBuffer();
        long[] row = new long[length];
        for (int[] sentence : batches[nextByHand]) {
            int own = unpadded(sentence);
            int kept = Math.min(own, length);
            for (int i = 0; i < kept; i++) {
                row[i] = sentence[i];
            }
            if (own > kept) {
                row[kept - 1] = sentence[own - 1];
            }
            Arrays.fill(row, kept, length, Tokens.PAD_TOKEN);
            toIds.put(row);
            Arrays.fill(row, 0, kept, 1);
            Arrays.fill(row, kept, length, 0);
            toMask.put(row);
        }
        return List.of(ids.limit(toIds.position() * Long.BYTES), mask.limit(ids.limit()));
    }

    @Override
    public Map<String, Object> facts() {
        return Map.of(
                "cap",
                Tokens.MAX_LENGTH,
                "lengths",
                Stream.of(batches[0]).map(sentence -> sentence.length).toList());
    }
}
