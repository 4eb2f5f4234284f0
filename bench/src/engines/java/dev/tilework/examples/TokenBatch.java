package dev.tilework.examples;

import ai.djl.ndarray.NDManager;
import ai.djl.ndarray.types.DataType;
import ai.djl.ndarray.types.Shape;
import ai.onnxruntime.OnnxJavaType;
import ai.onnxruntime.OnnxTensor;
import ai.onnxruntime.OrtEnvironment;
import ai.onnxruntime.OrtException;
import ai.onnxruntime.OrtSession;
import dev.tilework.Batch;
import dev.tilework.Collation;
import dev.tilework.DType;
import dev.tilework.Ops;
import dev.tilework.Scalar;
import dev.tilework.Tensor;
import dev.tilework.TensorScope;
import java.util.List;
import java.util.Map;

/** Ragged token ids become a padded batch and its mask, which two engines then read where they lie. */
public final class TokenBatch {
    private static final long PAD_TOKEN = 1;

    private TokenBatch() {}

    /** Close the batch only after the engines' tensors, since they borrow its memory. */
    public static Batch collate(List<long[]> sentences) {
        try (TensorScope scope = TensorScope.open()) {
            Collation collation =
                    Collation.toMultipleOf(8).withValue(Scalar.of(PAD_TOKEN)).withMask(DType.INT64);
            Batch batch = Ops.collate(sentences.stream().map(Tensor::of).toList(), collation);
            return new Batch(scope.keep(batch.values()), scope.keep(batch.mask()));
        }
    }

    /** Runs a model that takes {@code ids} and {@code mask}, and gives one number for each sentence. */
    public static long[] inOnnxRuntime(Batch batch, byte[] model) throws OrtException {
        OrtEnvironment runtime = OrtEnvironment.getEnvironment();
        long[] shape = batch.values().shape();
        try (OrtSession session = runtime.createSession(model);
                OnnxTensor ids =
                        OnnxTensor.createTensor(runtime, batch.values().asByteBuffer(), shape, OnnxJavaType.INT64);
                OnnxTensor mask =
                        OnnxTensor.createTensor(runtime, batch.mask().asByteBuffer(), shape, OnnxJavaType.INT64);
                OrtSession.Result result = session.run(Map.of("ids", ids, "mask", mask))) {
            return (long[]) result.get(0).getValue();
        }
    }

    /** Zeroes the padding in place with DJL, in the same buffer, and sums each sentence. */
    public static long[] inDjl(Batch batch) {
        Shape shape = new Shape(batch.values().shape());
        try (NDManager manager = NDManager.newBaseManager("PyTorch")) {
            return manager.create(batch.values().asByteBuffer(), shape, DataType.INT64)
                    .muli(manager.create(batch.mask().asByteBuffer(), shape, DataType.INT64))
                    .sum(new int[] {1})
                    .toLongArray();
        }
    }
}
