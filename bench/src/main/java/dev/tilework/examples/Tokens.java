package dev.tilework.examples;

import dev.tilework.Batch;
import dev.tilework.Collation;
import dev.tilework.DType;
import dev.tilework.Device;
import dev.tilework.Ops;
import dev.tilework.Scalar;
import dev.tilework.Tensor;
import java.util.List;

/** A tokeniser's lists of ids become the int64 ids and attention mask that a transformer takes. */
public final class Tokens {
    public static final int MAX_LENGTH = 128;
    public static final long PAD_TOKEN = 1;

    public static final Collation COLLATION = Collation.toLongest()
            .atMost(MAX_LENGTH)
            .truncateOn(Collation.Side.RIGHT)
            .keeping(1, 1) // [CLS] and [SEP]
            .trimmed() // the tokeniser may have padded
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
        try (Batch here = batch(sentences)) {
            List<Tensor> there = Ops.upload(List.of(here.values(), here.mask()), device);
            return new Batch(there.getFirst(), there.getLast());
        }
    }
}
