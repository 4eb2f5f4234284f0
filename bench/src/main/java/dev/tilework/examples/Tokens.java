package dev.tilework.examples;

import dev.tilework.Batch;
import dev.tilework.Collation;
import dev.tilework.DType;
import dev.tilework.Device;
import dev.tilework.Ops;
import dev.tilework.Scalar;
import dev.tilework.Tensor;
import dev.tilework.TensorScope;
import java.util.stream.Stream;

/** A tokeniser's lists of ids become the int64 ids and attention mask that a transformer takes. */
public final class Tokens {
    public static final int MAX_LENGTH = 128;
    public static final long PAD_TOKEN = 1;

    public static final Collation COLLATION = Collation.toLongest()
            .atMost(MAX_LENGTH)
            .truncateOn(Collation.Side.RIGHT)
            .as(DType.INT64)
            .withValue(Scalar.of(PAD_TOKEN))
            .withMask(DType.INT64);

    private Tokens() {}

    /** On the CPU. {@code scope.buffer(tensor)} gives each tensor as a direct buffer for an engine. */
    public static Batch batch(int[][] sentences) {
        return Ops.collate(sentences, COLLATION);
    }

    /** On any device. A GPU gets the batch in one upload. */
    public static Batch batch(int[][] sentences, Device device) {
        if (!device.isCuda()) {
            return batch(sentences);
        }
        int length =
                Math.min(Stream.of(sentences).mapToInt(ids -> ids.length).max().orElse(0), MAX_LENGTH);
        try (TensorScope scope = TensorScope.open()) {
            Tensor ids = Tensor.empty(device, DType.INT64, sentences.length, length);
            Tensor mask = Tensor.empty(device, DType.INT64, sentences.length, length);
            Ops.collate(sentences, COLLATION, new Batch(ids, mask));
            return new Batch(scope.keep(ids), scope.keep(mask));
        }
    }
}
